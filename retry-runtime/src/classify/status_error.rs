//! An HTTP error status as an error, with what else the server said.

use std::boxed::Box;
use std::error::Error;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;
use std::vec::Vec;

use http::{HeaderMap, StatusCode};

use super::hints::Hints;
use super::{Chain, Classify, Link, Registered, Verdict, pointers};

/// A 4xx or 5xx status, with the server's headers and perhaps the start of its body. Those may hold
/// secrets, so it never prints them. From `send_write` it may also be a 307 or 308.
///
/// It displays the code, and its source the reason phrase: `HTTP status 404: Not Found`.
#[derive(Clone, Eq, PartialEq)]
pub struct StatusError {
    answer: Arc<Answer>,
    role: Role,
}

#[derive(Eq, PartialEq)]
struct Answer {
    status: StatusCode,
    headers: HeaderMap,
    body: Vec<u8>,
    hints: Hints,
    may_be_redirected: bool,
}

/// `#[error(transparent)]` hides an error and shows only its source. So the source is a stand-in of
/// the same type, which displays the phrase, and holds a copy that displays the code for `find`.
#[derive(Clone, Eq, PartialEq)]
enum Role {
    Original { stand_in: Box<StatusError> },
    StandIn { copy: Box<StatusError> },
    Copy,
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
        if Self::is_failure(status) {
            return Err(Self::new(status, headers.clone(), Vec::new(), may_be_redirected));
        }
        Ok(())
    }

    pub(crate) fn is_failure(status: StatusCode) -> bool {
        status.is_client_error() || status.is_server_error()
    }

    pub(crate) fn new(
        status: StatusCode,
        headers: HeaderMap,
        body: Vec<u8>,
        may_be_redirected: bool,
    ) -> Self {
        let hints = Hints::read(&headers);
        let answer = Arc::new(Answer { status, headers, body, hints, may_be_redirected });
        let with = |role| Self { answer: Arc::clone(&answer), role };
        let stand_in = with(Role::StandIn { copy: with(Role::Copy).into() }).into();
        with(Role::Original { stand_in })
    }

    /// The outermost `StatusError` among `error` and its causes, however the request was sent and
    /// whatever wraps it. For an `anyhow::Error`, pass `error.as_ref()`.
    pub fn find<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a Self> {
        let found = Chain::starting_at(Some(error)).links().find_map(pointers::downcast::<Self>)?;
        Some(if let Role::StandIn { copy } = &found.role { copy.as_ref() } else { found })
    }

    /// The response's status.
    #[must_use]
    pub fn status(&self) -> StatusCode {
        self.answer.status
    }

    /// The response's headers.
    #[must_use]
    pub fn headers(&self) -> &HeaderMap {
        &self.answer.headers
    }

    /// What came of the body within a second, up to 64 KiB. It is read by `send_write`,
    /// `send_resumable` and `check_status_and_body`, and is otherwise empty.
    #[must_use]
    pub fn body(&self) -> &[u8] {
        &self.answer.body
    }

    /// The wait that `Retry-After`, a header like it or a spent rate limit asked for, counted from
    /// when the response was checked. A past date is no wait, and an unreadable value is `None`.
    #[must_use]
    pub fn retry_after(&self) -> Option<Duration> {
        self.answer.hints.usual_verdict(self.status().as_u16()).retry_after()
    }

    /// The source of a wrapper whose own text says the status, so that a report says it once.
    pub(crate) fn or_its_stand_in(cause: Link<'_>) -> Link<'_> {
        cause.downcast_ref().and_then(Self::source).unwrap_or(cause)
    }
}

impl fmt::Display for StatusError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !matches!(self.role, Role::StandIn { .. }) {
            return write!(formatter, "HTTP status {}", self.status().as_u16());
        }
        formatter.write_str(self.status().canonical_reason().unwrap_or("not a standard status"))?;
        let wait = self.retry_after().filter(|_| self.classify().is_transient());
        wait.map_or(Ok(()), |wait| write!(formatter, ", retry after {wait:?}"))
    }
}

impl fmt::Debug for StatusError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("StatusError")
            .field("status", &self.status())
            .field("retry_after", &self.retry_after())
            .finish_non_exhaustive()
    }
}

impl Error for StatusError {
    fn source(&self) -> Option<Link<'_>> {
        let Role::Original { stand_in } = &self.role else { return None };
        Some(stand_in.as_ref())
    }
}

impl Registered for StatusError {}

impl Classify for StatusError {
    fn classify(&self) -> Verdict {
        if self.status().is_redirection() {
            return Verdict::permanent().because("bad redirect");
        }
        let verdict = self.answer.hints.verdict(self.status().as_u16());
        if self.answer.may_be_redirected { verdict.unproven() } else { verdict }
    }
}

impl Registered for StatusCode {}

impl Classify for StatusCode {
    fn classify(&self) -> Verdict {
        Verdict::of_status(*self, None)
    }
}
