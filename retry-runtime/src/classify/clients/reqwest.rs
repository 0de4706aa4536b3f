//! reqwest, async and blocking.

use std::error::Error;

use super::transport;
use crate::{Classify, Registered, Verdict};

impl Registered for reqwest::Error {}

/// The order matters: a bad certificate is also a connect error, a connect timeout also a timeout,
/// and a body that was cut short also a decode error.
impl Classify for reqwest::Error {
    fn classify(&self) -> Verdict {
        if let Some(status) = self.status() {
            return status.classify();
        }
        if self.is_builder() {
            return Verdict::permanent().because("bad request");
        }
        if self.is_redirect() {
            return Verdict::permanent().because("bad redirect");
        }
        #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
        if self.is_connect() {
            return transport::of_failed_connect(self.source());
        }
        if self.is_timeout() {
            return Verdict::transient().because("timed out");
        }
        match transport::of_broken_connection(self.source()) {
            Some(verdict) => verdict,
            None if self.is_decode() => Verdict::permanent().because("undecodable body"),
            // A browser does not say why a fetch failed.
            None if cfg!(target_family = "wasm") && self.is_request() => {
                Verdict::transient().because("fetch failed")
            }
            None => Verdict::unknown(),
        }
    }
}
