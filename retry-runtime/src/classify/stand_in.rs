//! `#[error(transparent)]`, and a box made from `anyhow`, hide an error and show only its source.
//! So each marker has as its source a stand-in, which holds a marker just like it.

use core::error::Error;
use core::fmt;

use super::{Classify, Hint, Link};

#[derive(Debug)]
pub(super) struct StandIn<E>(pub(super) E);

/// A report prints the stand-in as a cause, so it says what the error's own text does not.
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

impl<E: Classify + Error + 'static> Error for StandIn<E> {
    /// The chain ends in a real error, so that the stand-in is never the root cause.
    fn source(&self) -> Option<Link<'_>> {
        self.0.source().or(Some(&self.0))
    }
}
