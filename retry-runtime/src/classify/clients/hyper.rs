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
    if causes.any(is_refused_stream) {
        return Some(Verdict::not_applied().because("stream refused"));
    }
    if causes.any::<io::Error>(transport::is_certificate_alert) {
        return Some(TLS_REFUSED);
    }
    let is_lost = causes.any(|error: &hyper::Error| !error.is_parse() && !error.is_user())
        || transport::has_transient_io(cause);
    is_lost.then_some(CONNECTION_LOST)
}

/// RFC 9113, section 8.7: the server did nothing with a stream that it refused.
#[cfg(not(target_family = "wasm"))]
fn is_refused_stream(error: &h2::Error) -> bool {
    error.is_reset() && error.is_remote() && error.reason() == Some(h2::Reason::REFUSED_STREAM)
}
