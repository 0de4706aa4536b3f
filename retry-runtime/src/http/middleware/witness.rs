//! Telling that reqwest has followed a redirect which may have answered an applied write.
//!
//! Its errors do not show that, nor does a response when the redirect leads back to the same URL.
//! But reqwest holds a request's body and `Content-Length` until it ends, in case a 307 asks for
//! them again, and lets go early only to follow a 301, 302 or 303.

use std::sync::{Arc, Weak};

use bytes::Bytes;
use http::header::{CONTENT_LENGTH, HeaderValue};
use reqwest::{Body, Request};

use super::recording::Watch;

pub(super) enum Witness {
    /// The request is safe to repeat.
    Needless,
    /// What reqwest still held when last looked at.
    Payload(Weak<()>),
    /// reqwest cannot hold a stream. Only one that no connection has read is beyond doubt.
    Stream(Watch<Body>),
    Doubtful,
}

struct Tracked {
    bytes: Bytes,
    _alive: Arc<()>,
}

impl AsRef<[u8]> for Tracked {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Witness {
    /// Gives the request its body. reqwest does not hold an empty one, so its length stands in.
    pub fn attach(request: &mut Request, body: Bytes) -> Self {
        let alive = Arc::new(());
        let witness = Self::Payload(Arc::downgrade(&alive));
        let track = |bytes| Bytes::from_owner(Tracked { bytes, _alive: alive });
        if body.is_empty() {
            let zero = HeaderValue::from_maybe_shared(track(Bytes::from_static(b"0")));
            request.headers_mut().extend(zero.map(|zero| (CONTENT_LENGTH, zero)));
        } else {
            *request.body_mut() = Some(track(body).into());
        }
        witness
    }

    /// To be called before each poll of the request.
    #[inline]
    pub fn look(&mut self) {
        if matches!(self, Self::Payload(payload) if payload.strong_count() == 0) {
            *self = Self::Doubtful;
        }
    }

    pub fn rules_out_redirect(&self) -> bool {
        match self {
            Self::Needless | Self::Payload(_) => true,
            Self::Stream(watch) => !watch.was_read(),
            Self::Doubtful => false,
        }
    }
}
