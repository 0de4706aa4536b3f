//! What a user's filter and hooks see of a request, and the extensions that its caller sets or gets.

use std::error::Error;
use std::fmt;
use std::sync::Arc;

use http::{HeaderMap, Method, StatusCode, Uri};

use crate::classify::{Link, Verdict};
use crate::engine::Attempt;

pub(super) type Filter = Arc<dyn Fn(&Exchange<'_>) -> Verdict + Send + Sync>;
pub(super) type Hook = Arc<dyn Fn(&Exchange<'_>, &Attempt) + Send + Sync>;

/// One attempt, as the filter and hooks of [`HttpRetry`](super::HttpRetry) see it: the request's
/// head, and the response's head or the error.
pub struct Exchange<'a> {
    pub(super) method: &'a Method,
    pub(super) uri: Uri,
    pub(super) request_headers: &'a HeaderMap,
    pub(super) outcome: Result<(StatusCode, &'a HeaderMap), Link<'a>>,
}

impl<'a> Exchange<'a> {
    /// The request's method.
    #[must_use]
    pub fn method(&self) -> &'a Method {
        self.method
    }

    /// Where the request was sent, before any redirect.
    #[must_use]
    pub fn uri(&self) -> &Uri {
        &self.uri
    }

    /// The request's headers, without those that the client adds by default.
    #[must_use]
    pub fn request_headers(&self) -> &'a HeaderMap {
        self.request_headers
    }

    /// The response's status, if there was a response.
    #[must_use]
    pub fn status(&self) -> Option<StatusCode> {
        Some(self.outcome.ok()?.0)
    }

    /// The response's headers, if there was a response.
    #[must_use]
    pub fn response_headers(&self) -> Option<&'a HeaderMap> {
        Some(self.outcome.ok()?.1)
    }

    /// The client's error or a [`RetryError`](crate::RetryError), if there was no response.
    #[must_use]
    pub fn error(&self) -> Option<&'a (dyn Error + 'static)> {
        self.outcome.err()
    }
}

/// Leaves out the path, the headers and the error's text, which may hold secrets.
impl fmt::Debug for Exchange<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Exchange")
            .field("method", self.method)
            .field("host", &self.uri.host())
            .field("status", &self.status())
            .finish_non_exhaustive()
    }
}

/// In a request's extensions, tells [`HttpRetry`](super::HttpRetry) that it is safe to repeat, as a
/// `POST` that only reads is. With reqwest-middleware, write `.with_extension(Idempotent)`.
#[derive(Clone, Copy, Debug)]
pub struct Idempotent;

/// How many times a request was sent, hedged copies included. [`HttpRetry`](super::HttpRetry) puts
/// it in the response's extensions if that was more than once.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Attempts(pub(super) u32);

impl Attempts {
    /// The number, which is at least 2.
    #[must_use]
    pub fn count(self) -> u32 {
        self.0
    }
}
