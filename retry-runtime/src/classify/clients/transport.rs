//! The failures beneath reqwest and tonic, which both sit on hyper.

use std::io::{self, ErrorKind};
use std::string::ToString;

use crate::Verdict;
use crate::classify::{Chain, Link};

/// The verdict on a connection that was never made.
pub fn of_failed_connect(cause: Option<Link<'_>>) -> Verdict {
    let causes = Chain::starting_at(cause);
    // No TLS stack is a dependency, so its errors are known by their marks: tokio-rustls gives
    // `InvalidData`, and the native stacks give only text.
    let names_certificate =
        |link: Link<'_>| link.to_string().to_lowercase().contains("certificate");
    if causes.any(|error: &io::Error| error.kind() == ErrorKind::InvalidData)
        || causes.links_to_filter().any(names_certificate)
    {
        Verdict::permanent().because("tls refused")
    } else {
        Verdict::not_applied().because("connect failed")
    }
}

/// The verdict if the connection broke after it was made. The request may have gone out, so this is
/// never "not applied", even for an I/O error that would be so at connect time.
pub fn of_broken_connection(cause: Option<Link<'_>>) -> Option<Verdict> {
    let causes = Chain::starting_at(cause);
    let is_broken = causes.any(|error: &hyper::Error| !error.is_parse() && !error.is_user())
        || causes.any(|error: &io::Error| crate::Classify::classify(error).is_transient());
    is_broken.then(|| Verdict::transient().because("connection lost"))
}
