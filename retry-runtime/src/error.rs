//! The ends of a call for which the function itself gave no error.

use core::error::Error;
use core::fmt;
#[cfg(feature = "std")]
use std::{
    io,
    string::{String, ToString},
};

/// Why a call ended when there was no error of the function's own to return.
///
/// A call that runs out of attempts, time or budget returns its last error unchanged, so only
/// `breaker`, `bulkhead`, the timeouts and `until` need the function's error type to have
/// `From<RetryError>`. `io::Error`, `String`, `anyhow::Error` and boxed errors have it already.
///
/// ```
/// use retry_runtime::{RetryError, retry};
///
/// #[derive(Debug, thiserror::Error)]
/// enum JobError {
///     #[error(transparent)]
///     Retry(#[from] RetryError),
/// }
///
/// #[retry(until = |percent| *percent == 100, backoff = "none")]
/// fn progress() -> Result<u8, JobError> {
///     Ok(40)
/// }
///
/// assert!(matches!(progress(), Err(JobError::Retry(RetryError::NotReady))));
/// ```
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum RetryError {
    /// The circuit breaker refused the call, or its next attempt.
    CircuitOpen {
        /// Whether an earlier attempt of this call ran.
        attempted: bool,
    },
    /// The bulkhead had no place for the last attempt.
    BulkheadFull {
        /// Whether an earlier attempt of this call ran.
        attempted: bool,
    },
    /// `attempt_timeout` or `total_timeout` ran out.
    TimedOut {
        /// Whether any attempt of this call began.
        attempted: bool,
    },
    /// The last attempt gave a value that `until` did not accept.
    NotReady,
}

impl RetryError {
    /// Whether the function's body ran at all. If not, nothing was sent.
    #[must_use]
    pub const fn attempted(&self) -> bool {
        match *self {
            Self::CircuitOpen { attempted }
            | Self::BulkheadFull { attempted }
            | Self::TimedOut { attempted } => attempted,
            Self::NotReady => true,
        }
    }
}

impl fmt::Display for RetryError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::CircuitOpen { .. } => "the circuit breaker is open",
            Self::BulkheadFull { .. } => "the bulkhead is full",
            Self::TimedOut { .. } => "the call timed out",
            Self::NotReady => {
                return formatter.write_str("the result was still not ready at the last attempt");
            }
        })?;
        formatter.write_str(if self.attempted() {
            " (at least one attempt ran)"
        } else {
            " (no attempt ran)"
        })
    }
}

impl Error for RetryError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        macro_rules! stand_ins {
            ($($variant:ident),*) => {
                match self {
                    $(
                        Self::$variant { attempted: true } => &RetryErrorStandIn(Self::$variant { attempted: true }),
                        Self::$variant { attempted: false } => &RetryErrorStandIn(Self::$variant { attempted: false }),
                    )*
                    Self::NotReady => &RetryErrorStandIn(Self::NotReady),
                }
            };
        }
        Some(stand_ins!(CircuitOpen, BulkheadFull, TimedOut))
    }
}

/// The source of a [`RetryError`], by which it is still found when a wrapper shows only its source,
/// as `#[error(transparent)]` does.
#[derive(Debug)]
pub(crate) struct RetryErrorStandIn(pub(crate) RetryError);

impl fmt::Display for RetryErrorStandIn {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("ended by the retry policy")
    }
}

impl Error for RetryErrorStandIn {}

#[cfg(feature = "std")]
impl From<RetryError> for io::Error {
    fn from(error: RetryError) -> Self {
        match error {
            RetryError::TimedOut { .. } => Self::new(io::ErrorKind::TimedOut, error),
            _ => Self::other(error),
        }
    }
}

#[cfg(feature = "std")]
impl From<RetryError> for String {
    fn from(error: RetryError) -> Self {
        error.to_string()
    }
}
