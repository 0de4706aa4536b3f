//! reqwest 0.13 and 0.12, async and blocking.

use std::error::Error;

use super::hyper::of_exchange;
use super::transport::{BAD_REDIRECT, BAD_REQUEST, TIMED_OUT, UNDECODABLE_BODY};
use crate::classify::{Chain, Classify, Link, Registered, Verdict};

macro_rules! classify {
    ($error:ty) => {
        impl Registered for $error {}

        /// The order matters: a connect timeout is also a timeout, and a body that was cut short
        /// also a decode error. Any failure may be that of a request which a redirect led to.
        impl Classify for $error {
            fn classify(&self) -> Verdict {
                if let Some(status) = self.status() {
                    return status.classify().unproven();
                }
                if self.is_builder() {
                    return BAD_REQUEST;
                }
                if self.is_redirect() {
                    return BAD_REDIRECT;
                }
                #[cfg(not(target_family = "wasm"))]
                if self.is_connect() {
                    let asked = self.url().and_then(|url| {
                        let (host, port) = (url.host_str()?, url.port());
                        Some(connect::Origin {
                            host,
                            port,
                            usual_port: url.port_or_known_default(),
                        })
                    });
                    return connect::of_failure(asked, self.source()).unproven();
                }
                if self.is_timeout() {
                    return TIMED_OUT;
                }
                match of_exchange(self.source()) {
                    Some(verdict) => verdict.unproven(),
                    None if self.is_decode() => of_undecoded(self.source()),
                    // A browser does not say why a fetch failed.
                    None if cfg!(target_family = "wasm") && self.is_request() => {
                        Verdict::transient().because("fetch failed")
                    }
                    None => Verdict::unknown(),
                }
            }
        }
    };
}

#[cfg(feature = "reqwest")]
classify!(reqwest::Error);
#[cfg(feature = "reqwest-0-12")]
classify!(reqwest_0_12::Error);

fn of_undecoded(cause: Option<Link<'_>>) -> Verdict {
    let verdict = Chain::starting_at(cause).verdict();
    if verdict.is_transient() { verdict.unproven() } else { UNDECODABLE_BODY }
}

/// reqwest reports a failed connection under the first URL, so a redirect shows only where that URL
/// cannot have led here. Unlike the watch that `send_write` keeps, this does not depend on which
/// task sent the request.
#[cfg(not(target_family = "wasm"))]
mod connect {
    use std::format;
    use std::net::{IpAddr, SocketAddr};
    use std::string::ToString;

    use crate::classify::clients::transport::{messages, of_failed_connect};
    use crate::classify::{Chain, Link, Verdict};

    /// Where the caller sent the request.
    pub struct Origin<'a> {
        pub host: &'a str,
        pub port: Option<u16>,
        pub usual_port: Option<u16>,
    }

    pub fn of_failure(asked: Option<Origin<'_>>, cause: Option<Link<'_>>) -> Verdict {
        let verdict = of_failed_connect(cause);
        if verdict.is_not_applied() && asked.is_some_and(|asked| went_elsewhere(&asked, cause)) {
            return Verdict::transient().because("connect failed after a redirect");
        }
        verdict
    }

    fn went_elsewhere(asked: &Origin<'_>, cause: Option<Link<'_>>) -> bool {
        let is_from_proxy = |message: &str| {
            ["failed to connect to proxy", "tunnel error", "error connecting to socks proxy"]
                .iter()
                .any(|start| message.starts_with(start))
        };
        if messages(cause).any(|message| is_from_proxy(&message)) {
            return false;
        }
        match (asked.host.trim_matches(['[', ']']).parse::<IpAddr>(), address_tried(cause)) {
            (Ok(ip), Some(tried)) => tried.ip() != ip || Some(tried.port()) != asked.usual_port,
            // An address is never looked up.
            (Ok(_), None) => messages(cause).any(|message| message == "dns error"),
            // A resolver may choose the port of a URL that names none.
            (Err(_), Some(tried)) => asked.port.is_some_and(|port| port != tried.port()),
            (Err(_), None) => false,
        }
    }

    /// hyper-util shows it only in `Debug`: `ConnectError("tcp connect error", 10.0.0.1:80, ..)`.
    fn address_tried(cause: Option<Link<'_>>) -> Option<SocketAddr> {
        let mut links = Chain::starting_at(cause).links_to_filter();
        let failure = links.find(|link| link.to_string() == "tcp connect error")?;
        format!("{failure:?}").split(", ").nth(1)?.parse().ok()
    }
}
