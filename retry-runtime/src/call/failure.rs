//! What went wrong with one attempt.

use super::Stop;
use crate::classify::Hint;
use crate::{RetryError, Verdict};

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Cause {
    /// The body returned an error, or `None`.
    Error,
    NotReady,
    AttemptTimeout,
    TotalTimeout,
    /// The total timeout ran out during the wait, so the attempt never began.
    TooLate,
    BulkheadFull,
    CircuitOpen,
}

impl Cause {
    #[inline]
    pub(crate) fn body_ran(self) -> bool {
        !matches!(self, Self::TooLate | Self::BulkheadFull | Self::CircuitOpen)
    }

    #[inline]
    pub(crate) fn uses_an_attempt(self) -> bool {
        !matches!(self, Self::TooLate | Self::CircuitOpen)
    }

    pub(super) fn to_error(self, ran_before: bool) -> RetryError {
        let attempted = ran_before || self.body_ran();
        match self {
            Self::Error | Self::NotReady => RetryError::NotReady,
            Self::AttemptTimeout | Self::TotalTimeout | Self::TooLate => {
                RetryError::TimedOut { attempted }
            }
            Self::BulkheadFull => RetryError::BulkheadFull { attempted },
            Self::CircuitOpen => RetryError::CircuitOpen { attempted },
        }
    }
}

/// A failed attempt, reduced to what the decision needs. It borrows nothing from the error.
pub struct Failure {
    pub(crate) cause: Cause,
    /// Set if this failure is not to be retried, however many attempts remain.
    pub(crate) final_because: Option<Stop>,
    pub(crate) hint: Hint,
    #[cfg_attr(not(any(feature = "metrics", feature = "tracing")), expect(dead_code))]
    pub(crate) reason: &'static str,
}

impl Failure {
    /// An error that `on = _` or `when` has yet to decide on.
    #[inline]
    pub fn any(verdict: Verdict) -> Self {
        Self {
            cause: Cause::Error,
            final_because: None,
            hint: verdict.hint,
            reason: verdict.reason().unwrap_or("error"),
        }
    }

    /// An error of a function with neither `on` nor `when`.
    #[inline]
    pub fn unless_permanent(verdict: Verdict) -> Self {
        Self {
            final_because: verdict.is_permanent().then_some(Stop::Permanent),
            ..Self::any(verdict)
        }
    }

    /// An error, with the part of `on` that it matched.
    #[inline]
    pub fn matching(verdict: Verdict, matched: Option<&'static str>) -> Self {
        Self {
            final_because: matched.is_none().then_some(Stop::NoFilterMatched),
            reason: verdict.reason().or(matched).unwrap_or("error"),
            ..Self::any(verdict)
        }
    }

    /// An attempt that gave no error of its own.
    pub fn of(cause: Cause, timeouts_repeat: bool) -> Self {
        let (reason, final_because) = match cause {
            Cause::Error | Cause::NotReady => ("not ready", None),
            Cause::AttemptTimeout => {
                ("attempt timeout", (!timeouts_repeat).then_some(Stop::NoFilterMatched))
            }
            Cause::TotalTimeout | Cause::TooLate => ("total timeout", Some(Stop::TotalTimeout)),
            Cause::BulkheadFull => ("bulkhead full", None),
            Cause::CircuitOpen => ("circuit open", Some(Stop::CircuitOpen)),
        };
        Self { cause, final_because, hint: Hint::None, reason }
    }

    #[inline]
    pub fn is_retryable(&self) -> bool {
        self.final_because.is_none()
    }

    /// Applies `except` or `when`.
    #[inline]
    pub fn rule_out(&mut self) {
        self.final_because = Some(Stop::NoFilterMatched);
    }
}
