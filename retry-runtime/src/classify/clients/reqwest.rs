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
                    return super::transport::of_failed_connect(self.source()).unproven();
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
