//! hyper and hyper-util's client, on which reqwest and tonic are built too.

use std::io;

use super::transport::{self, CONNECTION_LOST, TLS_REFUSED};
use crate::classify::{Chain, Classify, Link, Registered, Verdict};

impl Registered for hyper::Error {}

impl Classify for hyper::Error {
    fn classify(&self) -> Verdict {
        of_exchange(Some(self)).unwrap_or(Verdict::unknown())
    }
}

#[cfg(not(target_family = "wasm"))]
impl Registered for hyper_util::client::legacy::Error {}

#[cfg(not(target_family = "wasm"))]
impl Classify for hyper_util::client::legacy::Error {
    fn classify(&self) -> Verdict {
        use std::{error::Error, string::ToString};

        if self.is_connect() {
            return transport::of_failed_connect(self.source());
        }
        of_exchange(self.source()).unwrap_or_else(|| match self.to_string() {
            // Its other kinds are private, and have no cause.
            kind if kind.starts_with("client error (User") => transport::BAD_REQUEST,
            kind if kind == "client error (Canceled)" => CONNECTION_LOST,
            _ => Verdict::unknown(),
        })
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
