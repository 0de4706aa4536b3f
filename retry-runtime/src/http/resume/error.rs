//! Why a download failed.

use std::error::Error;
use std::sync::Arc;
use std::{fmt, io};

use http::StatusCode;

use crate::classify::status_error::StatusError;
use crate::classify::{Classify, Link, Registered, TransientError, Verdict};
use crate::error::RetryError;
use crate::http::BoxError;

/// The error of [`send_resumable`](crate::http::RequestExt::send_resumable). If it is the body that
/// fails, this is among the causes of reqwest's error.
///
/// Its [`source`](Error::source) is the last failure: a [`StatusError`], a [`RetryError`], the
/// client's own error, or a [`TransientError`] if the download could only start over.
#[derive(Clone, Debug)]
pub struct DownloadError {
    /// `None` if the response never began.
    received: Option<u64>,
    reason: &'static str,
    cause: Arc<dyn Error + Send + Sync>,
}

impl DownloadError {
    pub(super) fn new(failure: Failure, received: Option<u64>) -> Self {
        let reason = failure.verdict().reason().unwrap_or("error");
        let cause: BoxError = match failure {
            Failure::Error(error) => error,
            Failure::BadReply(bad_reply) => TransientError::new(bad_reply.explanation()).into(),
            // The kind is what reqwest's `is_timeout` looks for.
            Failure::Own(error @ RetryError::TimedOut { .. }) if received.is_some() => {
                io::Error::from(error).into()
            }
            Failure::Own(error) => error.into(),
        };
        Self { received, reason, cause: cause.into() }
    }

    /// The response's status, if that is what failed.
    #[must_use]
    pub fn status(&self) -> Option<StatusCode> {
        self.cause.downcast_ref().map(StatusError::status)
    }
}

/// It leaves out the cause's own text, which may hold the URL.
impl fmt::Display for DownloadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the download failed")?;
        if let Some(received) = self.received {
            write!(formatter, " after {received} bytes")?;
        }
        match (self.status(), self.cause.downcast_ref::<RetryError>()) {
            (Some(status), _) => write!(formatter, ": HTTP status {}", status.as_u16()),
            (_, Some(error)) => write!(formatter, ": {error}"),
            _ => write!(formatter, ": {}", self.reason),
        }
    }
}

impl Error for DownloadError {
    fn source(&self) -> Option<Link<'_>> {
        Some(StatusError::or_its_stand_in(&*self.cause))
    }
}

impl Registered for DownloadError {}

impl Classify for DownloadError {
    fn classify(&self) -> Verdict {
        Verdict::of(&*self.cause)
    }

    fn wrapped(&self) -> Option<Link<'_>> {
        self.source()
    }
}

/// How one attempt failed.
pub(super) enum Failure {
    /// The client's error, or a status.
    Error(BoxError),
    BadReply(BadReply),
    Own(RetryError),
}

impl Failure {
    /// Whether to resume. A bad reply that rules that out still lets an enclosing call start over.
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Error(error) => Verdict::of(&**error),
            Self::Own(error @ RetryError::TimedOut { .. }) => error.classify().because("timed out"),
            Self::Own(error) => error.classify(),
            Self::BadReply(BadReply::EndedEarly) => Verdict::transient().because("body cut short"),
            Self::BadReply(BadReply::Changed) => Verdict::permanent().because("file changed"),
            Self::BadReply(BadReply::Unproven) => Verdict::permanent().because("unknown version"),
            Self::BadReply(BadReply::WrongRange) => Verdict::permanent().because("wrong range"),
        }
    }
}

/// What is wrong with a reply that the client itself took for a good one.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum BadReply {
    EndedEarly,
    Changed,
    Unproven,
    WrongRange,
}

impl BadReply {
    fn explanation(self) -> &'static str {
        match self {
            Self::EndedEarly => "the reply ended before its last byte",
            Self::Changed => "the file changed on the server, so the download must start over",
            Self::Unproven => "the server's reply does not show that the file is still the same",
            Self::WrongRange => "the server did not send the bytes that were asked for",
        }
    }
}

impl From<BadReply> for Failure {
    fn from(bad_reply: BadReply) -> Self {
        Self::BadReply(bad_reply)
    }
}
