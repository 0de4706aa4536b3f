//! What follows a failed attempt: a wait, or a reason to stop.

use core::fmt;
use core::time::Duration;

/// The engine's answer, with all that an event says of it.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "tracing"), allow(dead_code, reason = "only the logs use every field"))]
pub(crate) struct Decision {
    pub next: Result<Duration, StopReason>,
    /// Attempts so far.
    pub attempts: u32,
    /// A label for the failure.
    pub cause: &'static str,
    /// Whether a server's hint set the wait.
    pub is_hinted: bool,
    /// Whether this is the normal course of things: polling, or an error that is not one to retry.
    pub is_expected: bool,
    pub advice: Option<Advice>,
    /// Whether the call's events are all at DEBUG.
    pub is_quiet: bool,
}

/// A change that would have let an error be retried. Each function warns of each once.
#[derive(Clone, Copy)]
pub(crate) enum Advice {
    /// The error has no verdict.
    Classify,
    /// `NotApplied` ruled it out only because a redirect may have come first.
    SendWrite,
}

/// Why a call ended without success, from [`Attempt::stop_reason`](crate::Attempt::stop_reason).
///
/// It displays as the `reason` in the `giving up` event.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum StopReason {
    /// The error is permanent, and no filter names it.
    Permanent,
    /// `on`, `except` or `when` ruled the error out.
    NoFilterMatched,
    /// `on` asked for the error's class, and the classifier knows none.
    Unclassified,
    /// The attempt had called [`applied`](crate::Attempt::applied).
    Applied,
    /// Under `NotApplied`, a nested call may have had its effect.
    NestedCallApplied,
    /// `max_attempts` have been made.
    AttemptsExhausted,
    /// Your own list of waits has ended.
    ScheduleEnded,
    /// The next wait would end past `max_elapsed` or `total_timeout`, or `attempt_timeout` is zero.
    TimeLimit,
    /// The pacer had no turn that would leave time for a reply, so nothing more was sent.
    NoPacerTurn,
    /// `total_timeout` ran out.
    TotalTimeout,
    /// The server asked for a wait past `max_retry_after`.
    HintTooLong,
    /// The server asked for no retry.
    ServerForbade,
    /// The breaker refused the call, or its retry.
    CircuitOpen,
    /// The budget has no token for a retry.
    BudgetEmpty,
    /// `Retry::stop` was called.
    Stopped,
    /// `on_retry` gave an error.
    HookFailed,
    /// `HttpRetry` has sent more of a streamed body than it keeps, or the stream has failed.
    BodyNotKept,
}

impl StopReason {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Permanent => "permanent error",
            Self::NoFilterMatched => "no filter matched",
            Self::Unclassified => "unclassified error",
            Self::Applied => "already applied",
            Self::NestedCallApplied => "nested call may have applied",
            Self::AttemptsExhausted => "attempts exhausted",
            Self::ScheduleEnded => "schedule ended",
            Self::TimeLimit => "time limit",
            Self::NoPacerTurn => "no pacer turn",
            Self::TotalTimeout => "total timeout",
            Self::HintTooLong => "hint too long",
            Self::ServerForbade => "server forbade",
            Self::CircuitOpen => "circuit open",
            Self::BudgetEmpty => "budget empty",
            Self::Stopped => "stopped",
            Self::HookFailed => "hook failed",
            Self::BodyNotKept => "body not kept",
        }
    }
}

impl fmt::Display for StopReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.label())
    }
}
