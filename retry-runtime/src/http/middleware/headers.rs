//! A request's headers, kept for its retries.

use std::thread::LocalKey;
use std::vec::Vec;

use http::{HeaderMap, HeaderName, HeaderValue};

use super::recycled::{Item, Recycled, Spare};

type Header = (HeaderName, HeaderValue);

std::thread_local! {
    static SPARE: Spare<Header> = const { Spare::new(Vec::new()) };
}

impl Item for Header {
    const SPARE: &'static LocalKey<Spare<Self>> = &SPARE;
}

/// A list, since most requests are never retried, and a clone of the map costs more.
pub(super) struct KeptHeaders(Recycled<Header>);

impl KeptHeaders {
    #[inline]
    pub fn new(headers: &HeaderMap) -> Self {
        let mut list = Recycled::with_capacity(headers.len());
        for (name, value) in headers {
            list.0.push((name.clone(), value.clone()));
        }
        Self(list)
    }

    pub fn to_map(&self) -> HeaderMap {
        self.0.0.iter().cloned().collect()
    }

    pub fn has_idempotency_key(&self) -> bool {
        let is_blank = |key: &HeaderValue| key.as_bytes().trim_ascii().is_empty();
        self.0.0.iter().any(|(name, key)| name == "idempotency-key" && !is_blank(key))
    }
}
