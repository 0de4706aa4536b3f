//! A request's headers, kept for its retries.

use std::vec::Vec;

use http::{HeaderMap, HeaderName, HeaderValue};

/// A list, since most requests are never retried, and a clone of the map costs more.
pub(super) struct KeptHeaders(Vec<(HeaderName, HeaderValue)>);

impl KeptHeaders {
    #[inline]
    pub fn new(headers: &HeaderMap) -> Self {
        let mut list = Vec::with_capacity(headers.len());
        for (name, value) in headers {
            list.push((name.clone(), value.clone()));
        }
        Self(list)
    }

    pub fn to_map(&self) -> HeaderMap {
        self.0.iter().cloned().collect()
    }

    pub fn has_idempotency_key(&self) -> bool {
        let is_blank = |key: &HeaderValue| key.as_bytes().trim_ascii().is_empty();
        self.0.iter().any(|(name, key)| name == "idempotency-key" && !is_blank(key))
    }
}
