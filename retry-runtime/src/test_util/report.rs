//! What a sweep that passed has measured.

use std::collections::BTreeMap;
use std::fmt;

use super::script::{is_name_of, listed};
use super::trial::MOST_FAULTS_A_CALL;

/// What a [`sweep`](super::sweep()) found out about each function. It displays as a table.
#[derive(Clone, Debug)]
pub struct Report {
    pub(super) runs: usize,
    pub(super) most_attempts: BTreeMap<&'static str, u32>,
}

impl Report {
    /// The most attempts that a function gets, within one outermost call, when it always fails.
    /// Nested layers multiply here. It recovers after 1,000 faults, so a larger number stands for
    /// any number. If the name fits several functions, this is the most of any.
    ///
    /// # Panics
    /// If the sweep tested no function of this name.
    #[must_use]
    #[track_caller]
    pub fn most_attempts(&self, name: &str) -> u32 {
        let named = self.most_attempts.iter().filter(|(function, _)| is_name_of(name, function));
        let Some(most) = named.map(|(_, attempts)| *attempts).max() else {
            let tested = listed(self.most_attempts.keys().copied());
            panic!("no call matched `{name}`: the sweep tested {tested}");
        };
        most
    }

    /// How many times the scenario ran.
    #[must_use]
    pub fn runs(&self) -> usize {
        self.runs
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} runs. The most attempts when a function always fails:", self.runs)?;
        self.most_attempts.iter().try_for_each(|(function, &attempts)| {
            let more = if attempts > MOST_FAULTS_A_CALL { '+' } else { ' ' };
            write!(formatter, "\n{:>6}{more} {function}", attempts.min(MOST_FAULTS_A_CALL))
        })
    }
}
