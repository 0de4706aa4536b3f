//! What a sweep that passed has measured.

use std::collections::BTreeMap;
use std::fmt;

use super::record::CallName;
use super::script::listed;
use super::trial::MOST_FAULTS_A_CALL;

/// What a [`sweep`](super::sweep()) found out about each function, and about each method and path of
/// an HTTP call. It displays as a table.
#[derive(Clone, Debug)]
pub struct Report {
    pub(super) runs: usize,
    pub(super) findings: BTreeMap<CallName, Findings>,
}

#[derive(Clone, Debug)]
pub(super) struct Findings {
    pub most_attempts: u32,
    pub retries_lost_reply: bool,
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
        self.greatest(name, |findings| findings.most_attempts)
    }

    /// Whether a call of this name was retried after a lost reply. If none was, the sweep has not seen
    /// a repeat: as it should be under `NotApplied`, and otherwise a sign of a wrong supplied error.
    ///
    /// # Panics
    /// If the sweep tested no function of this name.
    #[must_use]
    #[track_caller]
    pub fn retries_lost_reply(&self, name: &str) -> bool {
        self.greatest(name, |findings| findings.retries_lost_reply)
    }

    /// How many times the scenario ran.
    #[must_use]
    pub fn runs(&self) -> usize {
        self.runs
    }

    #[track_caller]
    fn greatest<T: Ord>(&self, name: &str, read: fn(&Findings) -> T) -> T {
        let named = self.findings.iter().filter(|(call, _)| call.is(name));
        let Some(greatest) = named.map(|(_, findings)| read(findings)).max() else {
            panic!("no call matched `{name}`: the sweep tested {}", listed(self.findings.keys()));
        };
        greatest
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} runs\nmost attempts  a lost reply is  call", self.runs)?;
        self.findings.iter().try_for_each(|(name, findings)| {
            let attempts = findings.most_attempts.min(MOST_FAULTS_A_CALL);
            let more = if findings.most_attempts > attempts { '+' } else { ' ' };
            let lost = if findings.retries_lost_reply { "retried" } else { "not retried" };
            write!(formatter, "\n{attempts:>13}{more} {lost:<16} {name}")
        })
    }
}
