//! Whether what came back ends a request, or is a failure for the engine to decide on.

use std::boxed::Box;

use http::{HeaderMap, StatusCode};

use crate::classify::Verdict;
use crate::classify::hints::Hints;

pub(super) type Reply<Response, Error> = Result<Response, Box<Failure<Response, Error>>>;

pub(super) struct Failure<Response, Error> {
    /// What the caller gets if there is no retry.
    pub outcome: Result<Response, Error>,
    pub verdict: Verdict,
}

#[cold]
pub(super) fn failed<R, E>(outcome: Result<R, E>, verdict: Verdict) -> Reply<R, E> {
    Err(Box::new(Failure { outcome, verdict }))
}

/// `None` for an answer. One such as 404 is that too: the service is well, and nothing gave up.
#[inline]
pub(super) fn verdict_on(status: StatusCode, headers: &HeaderMap) -> Option<Verdict> {
    #[cfg(feature = "tonic")]
    if headers.contains_key(tonic::Status::GRPC_STATUS) {
        return on_grpc_status(headers);
    }
    if status.as_u16() < 400 { None } else { on_http_status(status, headers) }
}

#[cold]
fn on_http_status(status: StatusCode, headers: &HeaderMap) -> Option<Verdict> {
    Some(Hints::read(headers).verdict(status.as_u16())).filter(|verdict| !verdict.is_permanent())
}

/// A call that fails before its first message has its status in the head. As in tonic, that
/// overrules the HTTP status.
#[cfg(feature = "tonic")]
#[cold]
fn on_grpc_status(headers: &HeaderMap) -> Option<Verdict> {
    let status = tonic::Status::from_header_map(headers)?;
    let verdict = crate::classify::Classify::classify(&status);
    (status.code() != tonic::Code::Ok && !verdict.is_permanent()).then_some(verdict)
}
