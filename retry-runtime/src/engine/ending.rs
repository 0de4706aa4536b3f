//! The ways in which an attempt can fail.

use crate::error::RetryError;

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Ending {
    /// The body gave an error, or a response that stands for one.
    Error,
    /// The body gave `None`.
    NoValue,
    /// The body gave a value that `until` did not accept.
    NotReady,
    AttemptTimeout,
    TotalTimeout,
    /// The total timeout had run out before the attempt could begin.
    TooLate,
    /// `attempt_timeout` left the attempt no time to begin in.
    ZeroTimeout,
    BulkheadFull,
    CircuitOpen,
    /// The `Retry` was stopped during the wait.
    Stopped,
    /// The pacer had no turn within the call's time limits.
    NoTurn,
    /// The pacer is paused by a hint past the call's `max_retry_after`.
    HintTooLong,
}

impl Ending {
    pub(super) fn body_ran(self) -> bool {
        self != Self::BulkheadFull && self.uses_an_attempt()
    }

    pub(super) fn uses_an_attempt(self) -> bool {
        !matches!(
            self,
            Self::TooLate
                | Self::ZeroTimeout
                | Self::CircuitOpen
                | Self::Stopped
                | Self::NoTurn
                | Self::HintTooLong
        )
    }

    /// Whether `on`, `except` and `when` have a say.
    pub(super) fn is_filtered(self) -> bool {
        matches!(self, Self::Error | Self::NoValue | Self::AttemptTimeout)
    }

    /// The error that stands in for one that the body did not give.
    pub(super) fn to_error(self, attempted: bool) -> Option<RetryError> {
        Some(match self {
            Self::Error | Self::NoValue => return None,
            Self::NotReady => RetryError::NotReady,
            Self::AttemptTimeout
            | Self::TotalTimeout
            | Self::TooLate
            | Self::ZeroTimeout
            | Self::NoTurn => RetryError::timed_out(attempted),
            Self::BulkheadFull => RetryError::bulkhead_full(attempted),
            Self::HintTooLong => RetryError::hint_too_long(attempted),
            Self::Stopped => RetryError::stopped(attempted),
            Self::CircuitOpen => RetryError::circuit_open(attempted),
        })
    }

    /// `None` where the error speaks for itself.
    pub(super) fn label(self) -> Option<&'static str> {
        Some(match self {
            Self::Error | Self::NoValue => return None,
            Self::NotReady => "not ready",
            Self::AttemptTimeout | Self::ZeroTimeout => "attempt timeout",
            Self::TotalTimeout | Self::TooLate => "total timeout",
            Self::BulkheadFull => "bulkhead full",
            Self::CircuitOpen => "circuit open",
            Self::Stopped => "stopped",
            Self::NoTurn => "no turn",
            Self::HintTooLong => "pacer paused",
        })
    }
}
