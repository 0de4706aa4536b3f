//! `#[error(transparent)]`, and a box made from `anyhow`, hide an error and show only its source.
//! So each of our own errors has as its source a stand-in, which holds an error just like it.

#[cfg(feature = "std")]
use core::{error::Error, fmt};

use super::Link;
#[cfg(feature = "std")]
use super::{Classify, Hint, PermanentError, TransientError};
use crate::error::RetryErrorStandIn;

/// The error that `link` is the stand-in of.
pub(super) fn original(link: Link<'_>) -> Option<Link<'_>> {
    let found =
        link.downcast_ref::<RetryErrorStandIn>().map(|stand_in| -> Link<'_> { &stand_in.0 });
    #[cfg(feature = "std")]
    let found = found
        .or_else(|| StandIn::<PermanentError>::open(link))
        .or_else(|| StandIn::<TransientError>::open(link));
    found
}

#[cfg(feature = "std")]
#[derive(Debug)]
pub(super) struct StandIn<E>(pub(super) E);

#[cfg(feature = "std")]
impl<E: Classify + Error + 'static> StandIn<E> {
    fn open(link: Link<'_>) -> Option<Link<'_>> {
        Some(&link.downcast_ref::<Self>()?.0)
    }
}

/// A report prints the stand-in as a cause, so it says what the error's own text does not.
#[cfg(feature = "std")]
impl<E: Classify> fmt::Display for StandIn<E> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = self.0.classify();
        formatter.write_str(match verdict.hint {
            Hint::After(wait) => return write!(formatter, "worth retrying after {wait:?}"),
            Hint::Stop => "the server asked not to retry",
            _ if verdict.is_transient() => "worth retrying",
            _ if verdict.is_permanent() => "not worth retrying",
            _ => "not known to be worth retrying",
        })
    }
}

#[cfg(feature = "std")]
impl<E: Classify + Error + 'static> Error for StandIn<E> {
    /// The chain ends in a real error, so that the stand-in is never the root cause.
    fn source(&self) -> Option<Link<'_>> {
        self.0.source().or(Some(&self.0))
    }
}
