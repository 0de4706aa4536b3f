//! The ways in which a test can make an attempt fail, and the errors that stand for them.

use std::io;
use std::string::String;
use std::time::Duration;

use crate::classify::{Verdict, injected};
use crate::error::RetryError;

/// A way for one attempt to fail, for [`VirtualTime::inject`](super::VirtualTime::inject).
///
/// The attempt's error is one that the test [supplies](super::VirtualTime::supply_errors), or else is
/// made from an [`io::Error`], or else from a [`RetryError`]. An `Option` gets `None`.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Fault {
    /// The body does not run, and the error is "not applied", as a refused connection is.
    Refused,
    /// Like `Refused`, and throttled, with a hint to wait this long.
    Throttled(Duration),
    /// The body runs to its end, and a transient error takes the place of its result.
    ReplyLost,
    /// The attempt stalls before its body, until a timeout or a hedged copy ends it. If nothing does
    /// within five real seconds, it panics.
    Hang,
}

impl Fault {
    pub(crate) fn verdict(self) -> Verdict {
        match self {
            Self::Refused => Verdict::not_applied(),
            Self::Throttled(wait) => Verdict::not_applied().and_throttled().after(wait),
            Self::ReplyLost | Self::Hang => Verdict::transient(),
        }
    }

    pub(crate) fn io_error(self) -> io::Error {
        match self {
            Self::Hang => self.retry_error().into(),
            _ => injected::error(self.text(), self.verdict()),
        }
    }

    /// Of its variants only a timeout can have both verdicts.
    pub(crate) fn retry_error(self) -> RetryError {
        RetryError::timed_out(!self.verdict().is_not_applied()).after_failure(&self.text())
    }

    fn text(self) -> String {
        std::format!("injected fault: {self:?}")
    }
}
