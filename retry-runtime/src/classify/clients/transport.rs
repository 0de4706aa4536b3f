//! The verdicts on a connection's faults, which every client shares.
#![allow(dead_code, reason = "each client asks only some of these")]

use std::io::{self, ErrorKind};
use std::string::{String, ToString};

use crate::classify::{Chain, Classify, Link, Verdict};

pub const CONNECT_FAILED: Verdict = Verdict::not_applied().because("connect failed");
pub const CONNECTION_LOST: Verdict = Verdict::transient().because("connection lost");
pub const TIMED_OUT: Verdict = Verdict::transient().because("timed out");
pub const TLS_REFUSED: Verdict = Verdict::permanent().because("tls refused");
pub const PROXY_REFUSED: Verdict = Verdict::permanent().because("proxy refused");
pub const BAD_REQUEST: Verdict = Verdict::permanent().because("bad request");
pub const BAD_REDIRECT: Verdict = Verdict::permanent().because("bad redirect");
pub const UNDECODABLE_BODY: Verdict = Verdict::permanent().because("undecodable body");

/// The message of each cause, for the faults whose types are private or in no dependency of ours.
pub fn messages(cause: Option<Link<'_>>) -> impl Iterator<Item = String> {
    Chain::starting_at(cause).links_to_filter().map(ToString::to_string)
}

/// Whether the network is among the causes.
pub fn has_transient_io(cause: Option<Link<'_>>) -> bool {
    Chain::starting_at(cause).any(|error: &io::Error| error.classify().is_transient())
}

/// The verdict on a connection that was never made.
pub fn of_failed_connect(cause: Option<Link<'_>>) -> Verdict {
    // These come first, since their messages can hold a host's name, which may be any word.
    if is_passing_fault(cause) || messages(cause).any(|message| message == "dns error") {
        return CONNECT_FAILED;
    }
    if Chain::starting_at(cause).any(is_from_rustls) {
        return TLS_REFUSED;
    }
    let refusal = messages(cause).find_map(|message| match message.to_lowercase().as_str() {
        // hyper-util tells no other status apart, so a 403 looks like a proxy's 502.
        "tunnel error: proxy authorization required" => Some(PROXY_REFUSED),
        message if message.starts_with("invalid url") => Some(BAD_REQUEST),
        message if message.starts_with("failed to connect to proxy") => None,
        // The native TLS stacks give only text.
        message => message.contains("certificate").then_some(TLS_REFUSED),
    });
    refusal.unwrap_or(CONNECT_FAILED)
}

/// The verdict on a failed TLS handshake, for a client that reports it as such.
pub fn of_failed_handshake(cause: Option<Link<'_>>) -> Verdict {
    if is_passing_fault(cause) { CONNECT_FAILED } else { TLS_REFUSED }
}

fn is_passing_fault(cause: Option<Link<'_>>) -> bool {
    has_transient_io(cause) || messages(cause).any(|message| is_internal_alert(&message))
}

/// The verdict on an I/O error of a client that does not say what it was doing.
pub fn of_socket(error: &io::Error) -> Verdict {
    if is_internal_alert(&error.to_string()) {
        CONNECTION_LOST
    } else if is_from_rustls(error) || is_certificate_alert(error) {
        TLS_REFUSED
    } else {
        error.classify()
    }
}

/// The same, where the connection may have been open. A firewall that starts to reject its packets
/// makes even that one "refused", so only a failed look-up is sure to come before sending.
pub fn of_open_socket(error: &io::Error) -> Verdict {
    // A refusal that a test has injected is known to come before sending.
    #[cfg(feature = "test-util")]
    if let Some(verdict) = crate::classify::injected::verdict(error) {
        return verdict;
    }
    match of_socket(error) {
        verdict if verdict.is_not_applied() && error.kind() != ErrorKind::ConnectionRefused => {
            verdict
        }
        verdict if verdict.is_transient() => CONNECTION_LOST,
        verdict => verdict,
    }
}

/// Under TLS 1.3 a server refuses the client's certificate after the client has seen the handshake
/// end, so the alert arrives in place of the reply.
pub fn is_certificate_alert(error: &io::Error) -> bool {
    let alerts = ["certificate", "unknownca", "accessdenied", "decrypterror"];
    error.get_ref().is_some_and(|payload| names_alert(&payload.to_string(), &alerts))
}

/// The peer's own trouble, such as a lack of memory, and no refusal of this client.
fn is_internal_alert(message: &str) -> bool {
    names_alert(message, &["internalerror"])
}

/// Whether `message` reports a TLS alert from the peer, whose name has one of these words.
fn names_alert(message: &str, words: &[&str]) -> bool {
    // rustls writes `UnknownCA`, and OpenSSL "unknown ca".
    let message = message.to_lowercase().replace(' ', "");
    ["receivedfatalalert:", "tlsv1alert", "tlsv13alert", "sslv3alert", "ssl/tlsalert"]
        .iter()
        .filter_map(|mark| Some(message.split_once(mark)?.1))
        .any(|alert| words.iter().any(|word| alert.contains(word)))
}

/// No TLS stack is a dependency, so rustls is known by how it wraps its errors.
fn is_from_rustls(error: &io::Error) -> bool {
    error.kind() == ErrorKind::InvalidData && error.get_ref().is_some()
}
