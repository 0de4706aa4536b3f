//! A request's headers, kept for its retries.

use std::cell::Cell;
use std::mem;
use std::vec::Vec;

use http::{HeaderMap, HeaderName, HeaderValue};

type List = Vec<(HeaderName, HeaderValue)>;

/// A list longer than this is not worth its memory as a spare.
const LONGEST_SPARE: usize = 64;

std::thread_local! {
    /// The empty list that the last request left, which saves the next an allocation.
    static SPARE: Cell<List> = const { Cell::new(Vec::new()) };
}

/// A list, since most requests are never retried, and a clone of the map costs more.
pub(super) struct KeptHeaders(List);

impl KeptHeaders {
    #[inline]
    pub fn new(headers: &HeaderMap) -> Self {
        let mut list = SPARE.try_with(Cell::take).unwrap_or_default();
        list.reserve(headers.len());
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

impl Drop for KeptHeaders {
    #[inline]
    fn drop(&mut self) {
        self.0.clear();
        if self.0.capacity() <= LONGEST_SPARE {
            _ = SPARE.try_with(|spare| spare.set(mem::take(&mut self.0)));
        }
    }
}
