//! Wrappers that give any error or message a verdict.

use std::boxed::Box;
use std::error::Error;
use std::time::Duration;
use std::{fmt, io};

use super::{Classify, Link, Registered, Verdict};

type Marked = Box<dyn Error + Send + Sync>;

/// Marks an error or a message as worth retrying. It displays as what it wraps.
///
/// As a filter, `on = TransientError` retries everything that the classifier calls transient,
/// whether or not it is wrapped in this type.
///
/// ```
/// use retry_runtime::{TransientError, retry};
/// use std::time::Duration;
///
/// #[retry(on = TransientError)]
/// fn claim(leader: Option<u32>) -> anyhow::Result<u32> {
///     let electing = || TransientError::new("no leader yet").after(Duration::from_secs(1));
///     Ok(leader.ok_or_else(electing)?)
/// }
/// ```
#[derive(Debug)]
pub struct TransientError {
    error: Marked,
    after: Option<Duration>,
}

impl TransientError {
    /// Wraps an error, a `String` or a `&str`.
    pub fn new(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self { error: error.into(), after: None }
    }

    /// Asks for a wait of at least this long, as a server's `Retry-After` does.
    #[must_use]
    pub fn after(mut self, wait: Duration) -> Self {
        self.after = Some(wait);
        self
    }

    fn verdict(&self) -> Verdict {
        Verdict::transient().after(self.after).because("marked transient")
    }
}

/// Marks an error or a message as not worth retrying. It displays as what it wraps.
///
/// Only `on = _`, or a `when` with no `on`, retries it.
///
/// ```
/// use retry_runtime::{PermanentError, retry};
///
/// #[retry]
/// fn parse_port(text: &str) -> anyhow::Result<u16> {
///     Ok(text.parse().map_err(PermanentError::new)?)
/// }
///
/// assert!(parse_port("http").is_err());
/// ```
#[derive(Debug)]
pub struct PermanentError {
    error: Marked,
}

impl PermanentError {
    /// Wraps an error, a `String` or a `&str`.
    pub fn new(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self { error: error.into() }
    }

    #[expect(clippy::unused_self, reason = "`marker!` calls it on both types")]
    fn verdict(&self) -> Verdict {
        Verdict::permanent().because("marked permanent")
    }
}

macro_rules! marker {
    ($marker:ty) => {
        impl $marker {
            /// The wrapped error.
            #[must_use]
            pub fn get_ref(&self) -> &(dyn Error + Send + Sync + 'static) {
                self.error.as_ref()
            }

            /// Unwraps the error.
            #[must_use]
            pub fn into_inner(self) -> Box<dyn Error + Send + Sync> {
                self.error
            }
        }

        impl fmt::Display for $marker {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.error.fmt(formatter)
            }
        }

        impl Error for $marker {
            // The wrapped error's text is this one's, and a report would print it twice.
            fn source(&self) -> Option<Link<'_>> {
                self.error.source()
            }
        }

        impl Registered for $marker {}

        impl Classify for $marker {
            fn classify(&self) -> Verdict {
                self.verdict()
            }

            fn wrapped(&self) -> Option<Link<'_>> {
                Some(self.get_ref())
            }

            fn seals_causes(&self) -> bool {
                self.verdict().is_permanent()
            }
        }

        impl From<$marker> for io::Error {
            fn from(marker: $marker) -> Self {
                Self::other(marker)
            }
        }
    };
}

marker!(TransientError);
marker!(PermanentError);
