//! A reqwest request's URL, kept for its retries.

use std::str;
use std::string::String;
use std::thread::LocalKey;
use std::vec::Vec;

use reqwest::Url;

use super::hosts;
use super::recycled::{Item, Recycled, Spare};

std::thread_local! {
    static SPARE: Spare<u8> = const { Spare::new(Vec::new()) };
}

impl Item for u8 {
    const SPARE: &'static LocalKey<Spare<Self>> = &SPARE;
}

/// Its text, since most requests are never retried, and a clone would allocate.
pub(super) struct KeptUrl(Recycled<u8>);

impl KeptUrl {
    #[inline]
    pub fn new(url: &Url) -> Self {
        let mut text = Recycled::with_capacity(url.as_str().len());
        text.0.extend_from_slice(url.as_str().as_bytes());
        Self(text)
    }

    fn text(&self) -> &str {
        str::from_utf8(&self.0.0).unwrap_or_default()
    }

    pub fn to_url(&self) -> Url {
        Url::parse(self.text()).expect("a URL's own text is a URL")
    }

    pub fn host_key(&self) -> String {
        let (scheme, rest) = self.text().split_once(':').unwrap_or_default();
        hosts::key(scheme, rest.trim_start_matches('/').split('/').next().unwrap_or_default())
    }

    /// A response's URL has lost its fragment.
    pub fn is(&self, other: &Url) -> bool {
        self.text().split('#').next() == other.as_str().split('#').next()
    }
}
