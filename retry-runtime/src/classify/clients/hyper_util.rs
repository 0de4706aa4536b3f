//! hyper-util's client.

use std::error::Error as _;
use std::string::ToString;

use hyper_util::client::legacy::Error;

use super::hyper::of_exchange;
use super::transport::{self, BAD_REQUEST, CONNECTION_LOST};
use crate::classify::{Classify, Registered, Verdict};

impl Registered for Error {}

impl Classify for Error {
    fn classify(&self) -> Verdict {
        if self.is_connect() {
            return transport::of_failed_connect(self.source());
        }
        of_exchange(self.source()).unwrap_or_else(|| match self.to_string() {
            // Its other kinds are private, and have no cause.
            kind if kind.starts_with("client error (User") => BAD_REQUEST,
            kind if kind == "client error (Canceled)" => CONNECTION_LOST,
            _ => Verdict::unknown(),
        })
    }
}
