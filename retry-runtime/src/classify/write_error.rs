//! The error of `send_write`, whose verdict takes redirects into account.

use std::boxed::Box;
use std::error::Error;
use std::fmt;
use std::sync::Arc;

use http::StatusCode;

use super::status_error::StatusError;
use super::{Classify, Link, Registered, Verdict};

/// The error of `send_write`: a [`StatusError`] or the client's own, with a verdict that is "not
/// applied" only if that is certain. It displays as the error that it holds, and filters see that too.
pub struct WriteError {
    error: Arc<dyn Error + Send + Sync>,
    verdict: Verdict,
    /// Its source, so that the verdict outlasts `#[error(transparent)]`. `None` in the stand-in.
    stand_in: Option<Box<Self>>,
}

impl WriteError {
    /// `is_direct` says whether a redirect is ruled out.
    #[allow(dead_code, reason = "only some clients' features make one")]
    pub(crate) fn new(error: impl Error + Send + Sync + 'static, is_direct: bool) -> Self {
        let (verdict, error) = (Verdict::of(&error).with_proof(is_direct), Arc::new(error));
        let stand_in = Self { error: error.clone(), verdict, stand_in: None };
        Self { error, verdict, stand_in: Some(stand_in.into()) }
    }

    /// The response's status, if that is what failed.
    #[must_use]
    pub fn status(&self) -> Option<StatusCode> {
        self.error.downcast_ref().map(StatusError::status)
    }

    /// The [`StatusError`], or the client's own error.
    #[must_use]
    pub fn get_ref(&self) -> &(dyn Error + Send + Sync + 'static) {
        &*self.error
    }
}

impl fmt::Display for WriteError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self.verdict {
            _ if self.stand_in.is_some() => return self.error.fmt(formatter),
            verdict if verdict.is_not_applied() => "the write was not applied",
            verdict if verdict.is_permanent() => "the write failed",
            _ => "the write may have been applied",
        })
    }
}

impl fmt::Debug for WriteError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("WriteError").field(&self.error).field(&self.verdict).finish()
    }
}

impl Error for WriteError {
    fn source(&self) -> Option<Link<'_>> {
        Some(self.stand_in.as_deref().map_or(StatusError::or_its_stand_in(&*self.error), |it| it))
    }
}

impl Registered for WriteError {}

impl Classify for WriteError {
    fn classify(&self) -> Verdict {
        self.verdict
    }

    fn wrapped(&self) -> Option<Link<'_>> {
        Some(&*self.error)
    }
}
