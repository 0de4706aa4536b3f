//! The error of `send_write`, whose verdict takes redirects into account.

use std::boxed::Box;
use std::error::Error;
use std::fmt;

use http::StatusCode;

use super::status_error::StatusError;
use super::{Classify, Link, Registered, Verdict};

type BoxError = Box<dyn Error + Send + Sync>;

/// The error of `send_write`: a [`StatusError`] or the client's own, with a verdict that is "not
/// applied" only if that is certain. It displays as the error that it holds, and filters see that too.
#[derive(Debug)]
pub struct WriteError(Judged);

/// The source of a `WriteError`, so that the verdict outlasts `#[error(transparent)]`.
#[derive(Debug)]
pub(super) struct Judged {
    error: BoxError,
    verdict: Verdict,
}

#[allow(dead_code, reason = "only some clients' features make one")]
impl WriteError {
    /// `is_direct` says whether a redirect is ruled out.
    pub(crate) fn new(error: impl Into<BoxError>, is_direct: bool) -> Self {
        let error = error.into();
        Self(Judged { verdict: Verdict::of(&*error).with_proof(is_direct), error })
    }

    /// For a request that followed no redirect.
    pub(crate) fn direct(error: impl Into<BoxError>) -> Self {
        Self::new(error, true)
    }

    /// The response's status, if that is what failed.
    #[must_use]
    pub fn status(&self) -> Option<StatusCode> {
        self.0.error.downcast_ref().map(StatusError::status)
    }

    /// The [`StatusError`], or the client's own error.
    #[must_use]
    pub fn get_ref(&self) -> &(dyn Error + Send + Sync + 'static) {
        &*self.0.error
    }
}

impl fmt::Display for WriteError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.error.fmt(formatter)
    }
}

impl Error for WriteError {
    fn source(&self) -> Option<Link<'_>> {
        Some(&self.0)
    }
}

impl Registered for WriteError {}

impl Classify for WriteError {
    fn classify(&self) -> Verdict {
        self.0.verdict
    }

    fn wrapped(&self) -> Option<Link<'_>> {
        self.source()
    }
}

impl fmt::Display for Judged {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self.verdict {
            verdict if verdict.is_not_applied() => "the write was not applied",
            verdict if verdict.is_permanent() => "the write failed",
            _ => "the write may have been applied",
        })
    }
}

impl Error for Judged {
    fn source(&self) -> Option<Link<'_>> {
        Some(StatusError::or_its_stand_in(&*self.error))
    }
}

impl Registered for Judged {}

impl Classify for Judged {
    fn classify(&self) -> Verdict {
        self.verdict
    }

    fn wrapped(&self) -> Option<Link<'_>> {
        Some(&*self.error)
    }
}
