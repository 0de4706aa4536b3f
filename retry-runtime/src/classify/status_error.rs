//! An HTTP error status as an error, with the server's hints.

use std::boxed::Box;
use std::error::Error;
use std::fmt;
use std::time::Duration;

use http::{HeaderMap, StatusCode};

use super::hints::Hints;
use super::stand_in::StandIn;
use super::{Classify, Link, Registered, Verdict};

/// A 4xx or 5xx status, with what the server's headers said about retrying.
#[derive(Clone, Eq, PartialEq)]
pub struct StatusError {
    status: StatusCode,
    hints: Hints,
    may_be_redirected: bool,
    /// `None` in the copy that the stand-in itself holds.
    stand_in: Option<Box<StandIn<Self>>>,
}

impl StatusError {
    /// The check behind [`check_status`](crate::http::ResponseExt::check_status), for another type
    /// of response, or for one whose body is still to be read. It takes the caller's word that the
    /// status answers their own request, and not one that a redirect led to.
    ///
    /// # Errors
    /// If the status is 4xx or 5xx.
    pub fn check(status: StatusCode, headers: &HeaderMap) -> Result<(), Self> {
        Self::check_reply(status, headers, false)
    }

    pub(crate) fn check_reply(
        status: StatusCode,
        headers: &HeaderMap,
        may_be_redirected: bool,
    ) -> Result<(), Self> {
        if status.is_client_error() || status.is_server_error() {
            let hints = Hints::read(headers);
            let error = Self { status, hints, may_be_redirected, stand_in: None };
            return Err(Self { stand_in: Some(Box::new(StandIn(error.clone()))), ..error });
        }
        Ok(())
    }

    /// The response's status.
    #[must_use]
    pub fn status(&self) -> StatusCode {
        self.status
    }

    /// The wait that `Retry-After`, a header like it or a spent rate limit asked for, counted from
    /// when the response was checked. A past date is no wait, and an unreadable value is `None`.
    #[must_use]
    pub fn retry_after(&self) -> Option<Duration> {
        self.hints.usual_verdict(self.status.as_u16()).retry_after()
    }
}

impl fmt::Display for StatusError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "HTTP status {}", self.status)
    }
}

impl fmt::Debug for StatusError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("StatusError")
            .field("status", &self.status)
            .field("retry_after", &self.retry_after())
            .finish_non_exhaustive()
    }
}

impl Error for StatusError {
    fn source(&self) -> Option<Link<'_>> {
        Some(self.stand_in.as_deref()?)
    }
}

impl Registered for StatusError {}

impl Classify for StatusError {
    fn classify(&self) -> Verdict {
        let verdict = self.hints.verdict(self.status.as_u16());
        if self.may_be_redirected { verdict.unproven() } else { verdict }
    }
}

impl Registered for StatusCode {}

impl Classify for StatusCode {
    fn classify(&self) -> Verdict {
        Verdict::of_status(*self, None)
    }
}
