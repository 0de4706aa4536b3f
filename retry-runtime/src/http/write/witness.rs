//! Telling that async reqwest 0.13 has followed a redirect which may have answered an applied write.
//!
//! Its errors do not show that, nor does a response when the redirect leads back to the same URL.
//! But reqwest keeps a request's headers until it ends, in case a 307 asks for them again. It drops
//! those that describe the body early only to follow a 301, 302 or 303 with a `GET`. So one of them
//! is given a value whose owners can be counted. The body itself would not do: a connection may
//! still be sending it long after the redirect.

use std::string::ToString;

use bytes::Bytes;
use http::header::{CONTENT_LENGTH, CONTENT_TYPE, TRANSFER_ENCODING};
use http::{HeaderMap, HeaderName, HeaderValue};

/// An extension of the request, in which `HttpRetry` tells `send_write` what its own witness saw.
#[cfg(feature = "reqwest-middleware")]
#[derive(Clone, Copy)]
pub(crate) struct IsDirect(pub Option<bool>);

/// Shares its bytes with a header of the request.
#[cfg(feature = "reqwest")]
pub(crate) struct Witness(Bytes);

#[cfg(feature = "reqwest")]
impl Witness {
    pub fn attach(headers: &mut HeaderMap, body_size: Option<u64>) -> Self {
        let (name, text) = body_header(headers, body_size);
        insert_shared(headers, name, text.clone());
        Self(text)
    }

    /// Gives the request's outcome, and whether the header lasted to its end. reqwest yields after
    /// each redirect, so a look before each poll misses none.
    pub fn watch<Sending: Future + Unpin>(
        self,
        mut sending: Sending,
    ) -> impl Future<Output = (Sending::Output, bool)> {
        std::future::poll_fn(move |context| {
            let is_held = !self.0.is_unique();
            std::pin::Pin::new(&mut sending).poll(context).map(|outcome| (outcome, is_held))
        })
    }
}

/// A header that describes the body: one that the request has, or else one that hyper would add.
pub(super) fn body_header(headers: &HeaderMap, body_size: Option<u64>) -> (HeaderName, Bytes) {
    let present = [CONTENT_TYPE, CONTENT_LENGTH].into_iter().find_map(|name| {
        let mut values = headers.get_all(&name).iter();
        let only = values.next().filter(|value| !value.is_empty() && values.next().is_none())?;
        Some((name, Bytes::copy_from_slice(only.as_bytes())))
    });
    present.unwrap_or_else(|| match body_size {
        Some(size) => (CONTENT_LENGTH, size.to_string().into()),
        None => (TRANSFER_ENCODING, Bytes::copy_from_slice(b"chunked")),
    })
}

/// Sets a header to these very bytes, and not to a copy.
pub(super) fn insert_shared(headers: &mut HeaderMap, name: HeaderName, text: Bytes) {
    let mut value = HeaderValue::from_maybe_shared(text).expect("the text of a valid header");
    // HTTP/2's compression table would keep the value, and so hide that reqwest has let go of it.
    value.set_sensitive(true);
    headers.insert(name, value);
}

/// Whether two URLs differ only in the fragment, which a response's URL has lost.
#[cfg(feature = "reqwest-middleware")]
pub(crate) fn is_same_url(asked: &str, answered: &str) -> bool {
    asked.strip_prefix(answered).is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
}
