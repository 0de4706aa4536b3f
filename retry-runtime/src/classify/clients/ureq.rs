//! ureq, whose error has no `source()`.

use std::io::ErrorKind;
use std::string::{String, ToString};

use http::StatusCode;
use ureq::{Error, Timeout};

use super::transport::{
    self, BAD_REDIRECT, BAD_REQUEST, CONNECT_FAILED, CONNECTION_LOST, PROXY_REFUSED, TIMED_OUT,
    TLS_REFUSED, UNDECODABLE_BODY,
};
use crate::classify::{Classify, Link, Registered, Verdict};

const TOO_LARGE: Verdict = Verdict::permanent().because("too large");

impl Registered for Error {}

/// Any failure may be that of a request which a redirect led to.
impl Classify for Error {
    fn classify(&self) -> Verdict {
        let verdict = match self {
            Self::StatusCode(code) => of_status(*code),
            Self::HostNotFound
            | Self::ConnectionFailed
            | Self::Timeout(Timeout::Resolve | Timeout::Connect) => CONNECT_FAILED,
            Self::Timeout(_) => TIMED_OUT,
            // Text that is not UTF-8.
            Self::Io(error)
                if error.kind() == ErrorKind::InvalidData && error.get_ref().is_none() =>
            {
                UNDECODABLE_BODY
            }
            Self::Io(error) => transport::of_socket(error),
            Self::ConnectProxyFailed(reason) => of_tunnel(reason),
            Self::Http(_) | Self::BadUri(_) | Self::InvalidProxyUrl | Self::RequireHttpsOnly(_) => {
                BAD_REQUEST
            }
            Self::RedirectFailed | Self::TooManyRedirects => BAD_REDIRECT,
            Self::Tls(_) | Self::TlsRequired => TLS_REFUSED,
            Self::BodyExceedsLimit(_) | Self::LargeResponseHeader(..) => TOO_LARGE,
            Self::Json(error) => of_json(error),
            _ => of_optional_variant(&self.to_string()),
        };
        verdict.unproven()
    }

    fn wrapped(&self) -> Option<Link<'_>> {
        match self {
            Self::Io(error) => Some(error),
            Self::Json(error) => Some(error),
            Self::Other(error) => Some(error.as_ref()),
            _ => None,
        }
    }
}

fn of_status(code: u16) -> Verdict {
    StatusCode::from_u16(code).map_or(Verdict::unknown(), |status| status.classify())
}

/// The reason is "proxy server responded 407/407", if it responded.
fn of_tunnel(reason: &str) -> Verdict {
    let status = reason.rsplit_once('/').and_then(|(_, code)| code.parse().ok());
    if status.is_some_and(|code| of_status(code).is_permanent()) {
        PROXY_REFUSED
    } else {
        CONNECT_FAILED
    }
}

/// The parser wraps the errors of the body that it reads, and keeps only their messages.
fn of_json(error: &serde_json::Error) -> Verdict {
    let message = if error.is_io() { error.to_string() } else { String::new() };
    if message.contains("larger than request limit") {
        return TOO_LARGE;
    }
    of_decompression(&message).unwrap_or_else(|| match Classify::classify(error) {
        verdict if verdict.is_transient() => verdict,
        _ => UNDECODABLE_BODY,
    })
}

/// For the variants that exist only with a TLS stack or a decompressor, and so cannot be named here.
fn of_optional_variant(message: &str) -> Verdict {
    match message.split_once(": ") {
        Some(("rustls" | "PEM" | "der", _)) => TLS_REFUSED,
        Some(("native-tls", cause)) if cause.contains("certificate") => TLS_REFUSED,
        Some(("native-tls", _)) => CONNECT_FAILED,
        _ => of_decompression(message).unwrap_or(Verdict::unknown()),
    }
}

/// A decompressor passes on the faults of the connection beneath it as its own.
fn of_decompression(message: &str) -> Option<Verdict> {
    let cause = message.split_once(" decompression failed: ")?.1.to_lowercase();
    let is_corrupt = cause.starts_with("invalid") || cause.starts_with("corrupt");
    Some(if is_corrupt { UNDECODABLE_BODY } else { CONNECTION_LOST })
}
