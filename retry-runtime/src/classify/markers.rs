//! Wrappers that give any error or message a verdict.

use std::boxed::Box;
use std::error::Error;
use std::time::Duration;
use std::{fmt, io, ptr};

use super::stand_in::StandIn;
use super::{Chain, Classify, Link, Registered, Verdict};

struct Marked {
    error: Box<dyn Error + Send + Sync>,
    verdict: Verdict,
}

/// A marker holds its stand-in, and the stand-in holds a second marker, which holds the error.
enum Held<Marker> {
    StandIn(Box<StandIn<Marker>>),
    Error(Marked),
}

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
pub struct TransientError(Held<Self>);

impl TransientError {
    /// Wraps an error, a `String` or a `&str`.
    pub fn new(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::holding(error.into(), Verdict::transient().because("marked transient"))
    }

    /// Asks for a wait of at least this long, as a server's `Retry-After` does.
    #[must_use]
    pub fn after(self, wait: Duration) -> Self {
        let verdict = self.classify().after(wait);
        Self::holding(self.into_inner(), verdict)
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
pub struct PermanentError(Held<Self>);

impl PermanentError {
    /// Wraps an error, a `String` or a `&str`.
    pub fn new(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::holding(error.into(), Verdict::permanent().because("marked permanent"))
    }
}

macro_rules! marker {
    ($marker:ident) => {
        impl $marker {
            pub(super) fn holding(error: Box<dyn Error + Send + Sync>, verdict: Verdict) -> Self {
                Self(Held::StandIn(Box::new(StandIn(Self(Held::Error(Marked { error, verdict }))))))
            }

            fn marked(&self) -> &Marked {
                match &self.0 {
                    Held::StandIn(stand_in) => stand_in.0.marked(),
                    Held::Error(marked) => marked,
                }
            }

            /// The wrapped error.
            #[must_use]
            pub fn get_ref(&self) -> &(dyn Error + Send + Sync + 'static) {
                self.marked().error.as_ref()
            }

            /// Unwraps the error.
            #[must_use]
            pub fn into_inner(self) -> Box<dyn Error + Send + Sync> {
                match self.0 {
                    Held::StandIn(stand_in) => stand_in.0.into_inner(),
                    Held::Error(marked) => marked.error,
                }
            }
        }

        impl fmt::Display for $marker {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self.get_ref(), formatter)
            }
        }

        impl fmt::Debug for $marker {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut fields = formatter.debug_struct(stringify!($marker));
                fields.field("error", &self.get_ref());
                if let Some(wait) = self.classify().retry_after() {
                    fields.field("after", &wait);
                }
                fields.finish()
            }
        }

        impl Error for $marker {
            fn source(&self) -> Option<Link<'_>> {
                match &self.0 {
                    Held::StandIn(stand_in) => Some(stand_in.as_ref()),
                    Held::Error(marked) => Some(marked.error.as_ref()),
                }
            }
        }

        impl Registered for $marker {}

        impl Classify for $marker {
            fn classify(&self) -> Verdict {
                self.marked().verdict
            }

            fn wrapped(&self) -> Option<Link<'_>> {
                Some(self.get_ref())
            }

            fn seals_causes(&self) -> bool {
                self.classify().is_permanent()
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

impl<'a> Chain<'a> {
    /// This chain of a report, under the outer of the markers that it holds as messages. Each such
    /// message is in a link at its own address, which is the only sign of its depth. If that is not
    /// found, `PermanentError` counts as the outer.
    pub(crate) fn with_hidden_markers(
        self,
        permanent: Option<&'a PermanentError>,
        transient: Option<&'a TransientError>,
    ) -> Self {
        let depth = |marker: Link<'_>| self.links().position(|link| ptr::addr_eq(link, marker));
        match (permanent, transient) {
            (Some(mark), Some(other))
                if depth(mark).zip(depth(other)).is_none_or(|(a, b)| a < b) =>
            {
                Self::starting_at(Some(mark))
            }
            (_, Some(mark)) => Self::headed_by(&mark.marked().verdict, self.link),
            (Some(mark), None) => Self::starting_at(Some(mark)),
            (None, None) => self,
        }
    }
}
