//! What is known of one call.

use std::fmt;
use std::string::String;

use super::Fault;
use super::hang::Hang;
use crate::clock::Moment;
use crate::decision::StopReason;

/// What a call goes by.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct CallName {
    /// The call's label, or its function's path.
    pub function: &'static str,
    /// The method and path of an HTTP call.
    pub request: Option<String>,
}

impl CallName {
    /// Whether `name` is the request, the function, or the end of that from a `::` on.
    pub fn is(&self, name: &str) -> bool {
        let before = self.function.strip_suffix(name);
        self.request.as_deref() == Some(name)
            || before.is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
    }
}

impl fmt::Display for CallName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.function)?;
        self.request.iter().try_for_each(|request| write!(formatter, ": {request}"))
    }
}

#[derive(Clone)]
pub(super) struct Record {
    pub name: CallName,
    /// Which of its function's calls it is, from 1.
    pub number: u32,
    /// The call in whose body it began, and the outermost such call, which may be itself.
    pub parent: Option<usize>,
    pub outermost: usize,
    /// Those that could have had a fault: the guards let them through.
    pub attempts: u32,
    pub gave_up: Option<StopReason>,
    pub attempt: Running,
}

/// The latest attempt.
#[derive(Clone)]
pub(super) struct Running {
    /// When its timeout cancels it.
    pub due: Moment,
    /// Whether it holds its thread, so that no timeout around it can act.
    pub is_blocking: bool,
    pub race: RaceStage,
    /// The second is a hedge's.
    pub copies: [Course; 2],
    /// The fault that has ended a copy.
    pub injected: Option<Fault>,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum RaceStage {
    Alone,
    SecondIsDue(Moment),
    Both,
}

/// What is to become of one copy.
#[derive(Clone)]
pub(super) enum Course {
    /// It takes its fault as it starts, so that none is spent where it would have no effect.
    Unstarted,
    Runs,
    Fails(Fault),
    LosesReply,
    /// The body has ended, and the loss shows only once a hedge has had its chance.
    WithholdsReply(Hang),
    Hangs(Hang),
}

impl Running {
    pub fn new(due: Moment) -> Self {
        let copies = [Course::Unstarted, Course::Unstarted];
        Self { due, is_blocking: false, race: RaceStage::Alone, copies, injected: None }
    }
}

impl From<Option<Fault>> for Course {
    fn from(fault: Option<Fault>) -> Self {
        match fault {
            None => Self::Runs,
            Some(Fault::ReplyLost) => Self::LosesReply,
            Some(Fault::Hang) => Self::Hangs(Hang::default()),
            Some(refusal) => Self::Fails(refusal),
        }
    }
}
