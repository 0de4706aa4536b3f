//! An HTTP error status as an error, with the server's hints.

use std::error::Error;
use std::fmt;
use std::time::Duration;

use http::{HeaderMap, StatusCode};

use super::hints::Hints;
use super::{Classify, Registered, Verdict};

/// A 4xx or 5xx status, with what the server's headers said about retrying.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct StatusError {
    status: StatusCode,
    hints: Hints,
}

impl StatusError {
    /// The check behind [`check_status`](crate::http::ResponseExt::check_status), for another type
    /// of response, or for one whose body is still to be read.
    ///
    /// # Errors
    /// If the status is 4xx or 5xx.
    pub fn check(status: StatusCode, headers: &HeaderMap) -> Result<(), Self> {
        if status.is_client_error() || status.is_server_error() {
            return Err(Self { status, hints: Hints::read(headers) });
        }
        Ok(())
    }

    /// The response's status.
    #[must_use]
    pub fn status(&self) -> StatusCode {
        self.status
    }

    /// The wait that `retry-after-ms`, `Retry-After` or a spent rate limit asked for, counted from
    /// when the response was checked. A past date is no wait, and an unreadable value is `None`.
    #[must_use]
    pub fn retry_after(&self) -> Option<Duration> {
        self.hints.wait
    }
}

impl fmt::Display for StatusError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "HTTP status {}", self.status)
    }
}

impl Error for StatusError {}

impl Registered for StatusError {}

impl Classify for StatusError {
    fn classify(&self) -> Verdict {
        self.hints.verdict(self.status.as_u16())
    }
}

impl Registered for StatusCode {}

impl Classify for StatusCode {
    fn classify(&self) -> Verdict {
        Verdict::of_status(*self, None)
    }
}
