//! What a call tells the operator. Every label is a `&'static str`, so no argument or error text
//! can reach one.
#![cfg_attr(
    not(feature = "tracing"),
    allow(dead_code, unused_variables, reason = "only the logs use every field")
)]

#[cfg(feature = "std")]
pub(crate) mod breakers;
#[cfg(feature = "tracing")]
mod logs;
#[cfg(feature = "metrics")]
mod meters;

use core::fmt::Display;
use core::time::Duration;

use crate::call::{Failure, Stop};

/// A `name` option, or the path of the marker type that the macro declares inside the function.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Name(pub &'static str);

impl Name {
    fn as_str(self) -> &'static str {
        match self.0.strip_suffix("::__RetrySite") {
            Some(path) => path.trim_end_matches("::{{closure}}"),
            None => self.0,
        }
    }
}

pub(crate) struct Failed<'a> {
    pub name: Name,
    pub attempt: u32,
    pub failure: &'a Failure,
    /// Present only under `log_error`.
    pub error: Option<&'a dyn Display>,
}

impl Stop {
    fn reason(self) -> &'static str {
        match self {
            Self::Permanent => "permanent error",
            Self::NoFilterMatched => "no filter matched",
            Self::AttemptsExhausted => "attempts exhausted",
            Self::ScheduleEnded => "schedule ended",
            Self::TimeLimit => "time limit",
            Self::TotalTimeout => "total timeout",
            Self::HintTooLong => "hint too long",
            Self::ServerForbade => "server forbade",
            Self::CircuitOpen => "circuit open",
            #[cfg(feature = "std")]
            Self::BudgetEmpty => "budget empty",
        }
    }
}

/// Counts a call as it begins.
#[cfg(feature = "metrics")]
pub fn called(name: &'static str) {
    meters::called(Name(name).as_str());
}

#[inline]
pub(crate) fn retrying(failed: &Failed<'_>, wait: Duration) {
    #[cfg(feature = "tracing")]
    if logs::may_be_wanted() {
        logs::retrying(failed, wait);
    }
    #[cfg(feature = "metrics")]
    meters::retrying(failed.name.as_str(), failed.failure.reason, wait);
}

pub(crate) fn gave_up(failed: &Failed<'_>, stop: Stop) {
    #[cfg(feature = "tracing")]
    logs::gave_up(failed, stop);
    #[cfg(feature = "metrics")]
    meters::gave_up(failed.name.as_str(), stop.reason());
}

#[cold]
pub(crate) fn cancelled(name: Name, attempt: u32) {
    #[cfg(feature = "std")]
    let reason = if std::thread::panicking() { "panicked" } else { "cancelled" };
    #[cfg(feature = "tracing")]
    logs::cancelled(name.as_str(), attempt, reason);
    #[cfg(feature = "metrics")]
    meters::gave_up(name.as_str(), reason);
}
