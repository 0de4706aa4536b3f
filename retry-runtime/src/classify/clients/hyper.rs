//! hyper, on which reqwest and tonic are built too.

use std::io;

use super::transport::{self, CONNECTION_LOST, TLS_REFUSED};
use crate::classify::{Chain, Classify, Link, Registered, Verdict};

impl Registered for hyper::Error {}

impl Classify for hyper::Error {
    fn classify(&self) -> Verdict {
        of_exchange(Some(self)).unwrap_or(Verdict::unknown())
    }
}

/// The verdict if a connection failed after it was made. The request may have gone out, so only the
/// server's word makes this "not applied", and no I/O error does.
pub fn of_exchange(cause: Option<Link<'_>>) -> Option<Verdict> {
    let causes = Chain::starting_at(cause);
    #[cfg(not(target_family = "wasm"))]
    if causes.any(is_unprocessed_stream) && !has_reply_begun(cause) {
        return Some(Verdict::not_applied().because("stream refused"));
    }
    if causes.any::<io::Error>(transport::is_certificate_alert) {
        return Some(TLS_REFUSED);
    }
    let is_lost = causes.any(|error: &hyper::Error| !error.is_parse() && !error.is_user())
        || transport::has_transient_io(cause);
    is_lost.then_some(CONNECTION_LOST)
}

/// RFC 9113, section 8.7: the server did nothing with a stream that it refused, or that its GOAWAY
/// left out. h2 gives a graceful GOAWAY as the error of those streams alone.
#[cfg(not(target_family = "wasm"))]
fn is_unprocessed_stream(error: &h2::Error) -> bool {
    let unprocessed =
        if error.is_go_away() { h2::Reason::NO_ERROR } else { h2::Reason::REFUSED_STREAM };
    error.is_remote() && error.reason() == Some(unprocessed)
}

/// A server that has begun to reply has processed the request, whatever it says afterwards.
#[cfg(not(target_family = "wasm"))]
fn has_reply_begun(cause: Option<Link<'_>>) -> bool {
    transport::messages(cause).any(|message| message.starts_with("error reading a body"))
}
