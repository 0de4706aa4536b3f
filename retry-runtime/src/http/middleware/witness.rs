//! Telling that reqwest has followed a redirect which may have answered an applied write.
//!
//! Its errors do not show that, nor does a response when the redirect leads back to the same URL.
//! But reqwest holds a request's body and `Content-Length` until it ends, in case a 307 asks for
//! them again, and lets go early only to follow a 301, 302 or 303.

use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll, Waker};

use bytes::Bytes;
use http::header::{CONTENT_LENGTH, HeaderValue};
use http_body::Body as _;
use reqwest::{Body, Request};

use super::recording::Watch;

pub(super) enum Witness {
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
    /// For a request whose body is in memory, or empty.
    pub fn attach(request: &mut Request) -> Self {
        let alive = Arc::new(());
        let witness = Self::Payload(Arc::downgrade(&alive));
        let track = |bytes| Bytes::from_owner(Tracked { bytes, _alive: alive });
        match request.body_mut().as_mut().and_then(take_bytes) {
            Some(bytes) => *request.body_mut() = Some(track(bytes).into()),
            None => {
                let zero = HeaderValue::from_maybe_shared(track(Bytes::from_static(b"0")));
                request.headers_mut().extend(zero.map(|zero| (CONTENT_LENGTH, zero)));
            }
        }
        witness
    }

    /// To be called before each poll of the request.
    pub fn look(&mut self) {
        if matches!(self, Self::Payload(payload) if payload.strong_count() == 0) {
            *self = Self::Doubtful;
        }
    }

    pub fn rules_out_redirect(&self) -> bool {
        match self {
            Self::Payload(_) => true,
            Self::Stream(watch) => !watch.was_read(),
            Self::Doubtful => false,
        }
    }
}

/// A body in memory gives all its bytes in one frame, without copying them.
fn take_bytes(body: &mut Body) -> Option<Bytes> {
    match Pin::new(body).poll_frame(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(frame) => frame?.ok()?.into_data().ok(),
        Poll::Pending => None,
    }
}
