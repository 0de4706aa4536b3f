//! gRPC's headers: a call's deadline, its count of attempts, and its status.

use std::format;
use std::time::Duration;

use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderName, HeaderValue, Method};

use crate::classify::Verdict;
use crate::clock::Moment;

const TIMEOUT: HeaderName = HeaderName::from_static("grpc-timeout");
const PREVIOUS_ATTEMPTS: HeaderName = HeaderName::from_static("grpc-previous-rpc-attempts");

/// A timeout is a count of at most eight digits, and one of these units.
const LARGEST_COUNT: u32 = 99_999_999;
const UNITS: [(char, Duration); 6] = [
    ('n', Duration::from_nanos(1)),
    ('u', Duration::from_micros(1)),
    ('m', Duration::from_millis(1)),
    ('S', Duration::from_secs(1)),
    ('M', Duration::from_secs(60)),
    ('H', Duration::from_secs(3600)),
];

/// The time that the caller allows for the whole call, which in gRPC is always a `POST`.
pub(super) fn timeout(method: &Method, headers: &HeaderMap) -> Option<Duration> {
    if method != Method::POST {
        return None;
    }
    // A request has few headers, and passing over them costs less than hashing this name.
    let text = headers.get(headers.keys().find(|name| **name == TIMEOUT)?)?.to_str().ok()?;
    UNITS.iter().find_map(|(letter, unit)| {
        let count: u32 = text.strip_suffix(*letter)?.parse().ok()?;
        (count <= LARGEST_COUNT).then(|| *unit * count)
    })
}

/// Adds what changes from one copy of a request to the next. One that is not gRPC gets nothing.
#[inline]
pub(super) fn amend(headers: &mut HeaderMap, earlier_copies: u32, deadline: Moment) {
    let is_grpc = |kind: &HeaderValue| kind.as_bytes().starts_with(b"application/grpc");
    if earlier_copies > 0 && headers.get(CONTENT_TYPE).is_some_and(is_grpc) {
        headers.insert(PREVIOUS_ATTEMPTS, earlier_copies.into());
    }
    if let Some(value) = deadline.time_left().and_then(timeout_value) {
        headers.insert(TIMEOUT, value);
    }
}

/// Rounds up, so that the server does not give up before the caller.
fn timeout_value(left: Duration) -> Option<HeaderValue> {
    UNITS.iter().find_map(|(letter, unit)| {
        let count = left.as_nanos().div_ceil(unit.as_nanos()).max(1);
        (count <= LARGEST_COUNT.into()).then(|| format!("{count}{letter}"))?.try_into().ok()
    })
}

/// A call that fails before its first message has its status in the response's head.
#[cfg(feature = "tonic")]
pub(super) fn verdict_on_failure(headers: &HeaderMap) -> Option<Verdict> {
    const DETAILS: &str = "grpc-status-details-bin";

    headers.get("grpc-status")?;
    // tonic panics on details that are not base64.
    let mut metadata = tonic::metadata::MetadataMap::from_headers(headers.clone());
    if metadata.get_bin(DETAILS).is_some_and(|details| details.to_bytes().is_err()) {
        metadata.remove_bin(DETAILS);
    }
    let status = tonic::Status::from_header_map(&metadata.into_headers())?;
    (status.code() != tonic::Code::Ok).then(|| crate::classify::Classify::classify(&status))
}

#[cfg(not(feature = "tonic"))]
pub(super) fn verdict_on_failure(_: &HeaderMap) -> Option<Verdict> {
    None
}

/// The channel's timer races ours, and the caller should get the same status whichever is first.
#[cfg(feature = "tower")]
pub(super) fn as_tonics_timeout(error: crate::http::BoxError) -> crate::http::BoxError {
    #[cfg(feature = "tonic")]
    if let Some(crate::error::RetryError::TimedOut { .. }) = error.downcast_ref() {
        let text = std::string::ToString::to_string(&tonic::TimeoutExpired(()));
        let mut status = tonic::Status::cancelled(text);
        status.set_source(error.into());
        return status.into();
    }
    error
}
