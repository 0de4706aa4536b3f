//! The ends of a call for which the function itself gave no error.

use core::error::Error;
use core::fmt;
#[cfg(feature = "std")]
use std::{
    io,
    string::{String, ToString},
    sync::Arc,
};

/// Why a call ended when there was no error of the function's own to return.
///
/// A call that runs out of attempts, time or budget returns its last error unchanged, so only
/// `with`, `breaker`, `bulkhead`, `pacer`, the timeouts and `until` need the function's error type to have
/// `From<RetryError>`. `io::Error`, `String`, `anyhow::Error` and boxed errors have it already.
///
/// If an earlier attempt failed, the text of its error is this one's [`source`](Error::source).
/// `==` does not compare that.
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
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum RetryError {
    /// The circuit breaker refused the call, or its next attempt.
    #[non_exhaustive]
    CircuitOpen {
        /// Whether an earlier attempt of this call ran.
        attempted: bool,
        #[doc(hidden)]
        last_failure: LastFailure,
    },
    /// The bulkhead had no place for the last attempt.
    #[non_exhaustive]
    BulkheadFull {
        /// Whether an earlier attempt of this call ran.
        attempted: bool,
        #[doc(hidden)]
        last_failure: LastFailure,
    },
    /// `attempt_timeout` or `total_timeout` ran out, or the pacer had no turn within the time limits.
    #[non_exhaustive]
    TimedOut {
        /// Whether any attempt of this call began.
        attempted: bool,
        #[doc(hidden)]
        last_failure: LastFailure,
    },
    /// `Retry::stop` ended the call while it was waiting.
    #[non_exhaustive]
    Stopped {
        /// Whether any attempt of this call ran.
        attempted: bool,
        #[doc(hidden)]
        last_failure: LastFailure,
    },
    /// The server asked another call of the same pacer for a wait past this call's
    /// `max_retry_after`, and that wait is not over. Or it has throttled every call for longer
    /// than that, and for five minutes at least.
    #[non_exhaustive]
    HintTooLong {
        /// Whether an earlier attempt of this call ran.
        attempted: bool,
        #[doc(hidden)]
        last_failure: LastFailure,
    },
    /// The last attempt gave a value that `until` did not accept.
    NotReady,
}

/// Writes what is the same for each variant that has fields.
macro_rules! variants_with_fields {
    ($($variant:ident, $constructor:ident: $text:literal;)*) => {
        impl RetryError {
            $(
                #[doc = concat!("A [`", stringify!($variant), "`](Self::", stringify!($variant), ") with no earlier failure, for a test or a mock.")]
                #[must_use]
                pub const fn $constructor(attempted: bool) -> Self {
                    Self::$variant { attempted, last_failure: LastFailure(None) }
                }
            )*

            fn parts(&self) -> Option<(&'static str, bool, &LastFailure)> {
                match self {
                    $(Self::$variant { attempted, last_failure } => Some(($text, *attempted, last_failure)),)*
                    Self::NotReady => None,
                }
            }

            /// The source of an error that has no failure to show.
            fn plain_stand_in(&self) -> &'static RetryErrorStandIn {
                match self {
                    $(Self::$variant { attempted, .. } => {
                        static BY_ATTEMPTED: [RetryErrorStandIn; 2] = [
                            RetryErrorStandIn(RetryError::$constructor(false), None),
                            RetryErrorStandIn(RetryError::$constructor(true), None),
                        ];
                        &BY_ATTEMPTED[usize::from(*attempted)]
                    })*
                    Self::NotReady => {
                        static NOT_READY: RetryErrorStandIn = RetryErrorStandIn(RetryError::NotReady, None);
                        &NOT_READY
                    }
                }
            }

            /// Makes `text` the error's source.
            #[cfg(feature = "std")]
            pub(crate) fn after_failure(mut self, text: &str) -> Self {
                let source = RetryErrorStandIn(self.clone(), Some(text.into()));
                match &mut self {
                    $(Self::$variant { last_failure, .. } => last_failure.0 = Some(Arc::new(source)),)*
                    Self::NotReady => {}
                }
                self
            }
        }
    };
}

variants_with_fields! {
    CircuitOpen, circuit_open: "the circuit breaker is open";
    BulkheadFull, bulkhead_full: "the bulkhead is full";
    TimedOut, timed_out: "the call timed out";
    Stopped, stopped: "retrying was stopped";
    HintTooLong, hint_too_long: "the server has asked for a wait past `max_retry_after`";
}

impl RetryError {
    /// Whether the function's body ran at all. If not, nothing was sent.
    #[must_use]
    pub fn attempted(&self) -> bool {
        self.parts().is_none_or(|(_, attempted, _)| attempted)
    }

    /// The same error with no earlier failure, which so needs no destructor.
    pub(crate) fn kind(&self) -> &'static Self {
        &self.plain_stand_in().0
    }

    fn last_failure(&self) -> Option<&RetryErrorStandIn> {
        Some(self.parts()?.2.0.as_ref()?)
    }
}

impl fmt::Display for RetryError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parts() {
            Some((text, true, _)) => write!(formatter, "{text} (at least one attempt ran)"),
            Some((text, false, _)) => write!(formatter, "{text} (no attempt ran)"),
            None => formatter.write_str("the result was still not ready at the last attempt"),
        }
    }
}

impl Error for RetryError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.last_failure().unwrap_or_else(|| self.plain_stand_in()))
    }
}

/// The text of an earlier attempt's error. The error itself is not kept, since it may not be `Send`.
#[derive(Clone, Eq)]
pub struct LastFailure(Option<Shared<RetryErrorStandIn>>);

#[cfg(feature = "std")]
type Shared<T> = Arc<T>;
/// Without a heap no text is kept, so this is never made.
#[cfg(not(feature = "std"))]
type Shared<T> = &'static T;

/// The text takes no part in comparing two errors.
impl PartialEq for LastFailure {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for LastFailure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_ref().and_then(|source| source.1.as_ref()).fmt(formatter)
    }
}

/// The source of a [`RetryError`]. It shows the last failure's text, and holds a copy of the error, by
/// which that is still found when a wrapper shows only its source, as `#[error(transparent)]` does.
#[derive(Debug, Eq, PartialEq)]
pub(crate) struct RetryErrorStandIn(pub(crate) RetryError, Option<Shared<str>>);

impl fmt::Display for RetryErrorStandIn {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.1.as_ref().map_or("ended by the retry policy", |text| text))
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

/// A string has no source, so it holds the last failure too.
#[cfg(feature = "std")]
impl From<RetryError> for String {
    fn from(error: RetryError) -> Self {
        match error.last_failure() {
            Some(failure) => std::format!("{error}: {failure}"),
            None => error.to_string(),
        }
    }
}
