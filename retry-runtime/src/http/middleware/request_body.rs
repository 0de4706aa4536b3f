//! The types of body that the layer can send more than once.

use std::string::String;
use std::sync::Mutex;

use bytes::{Buf, Bytes};
use http_body_util::combinators::{BoxBody, UnsyncBoxBody};
use http_body_util::{Empty, Full};

use super::lock;
use super::recording::{Recording, Replay};

/// A request body that [`HttpRetry`](super::HttpRetry) can send again.
///
/// `Full`, `Empty` and `String` are cloned. `BoxBody`, `UnsyncBoxBody` and, with the feature
/// `tonic`, tonic's `Body` are kept as they are sent. For a type of your own, implement this.
#[diagnostic::on_unimplemented(
    message = "`HttpRetry` cannot send a body of the type `{Self}` again",
    note = "implement `RequestBody` for it, or box it with `http_body_util::BodyExt::boxed_unsync`",
    note = "tonic's body needs the feature `tonic` of retry-runtime"
)]
pub trait RequestBody: Sized + Send + 'static {
    /// A copy that gives the same bytes. With `None`, as for a stream, the request is sent once.
    /// The answer for one body must not change.
    fn try_clone(&self) -> Option<Self>;

    #[doc(hidden)]
    fn keep(self, _max_bytes: usize) -> Kept<Self> {
        Kept::Unsent(Mutex::new(Some(self)))
    }
}

pub enum Kept<B> {
    /// `None` once a body that cannot be cloned has been sent. A body need not be `Sync`.
    Unsent(Mutex<Option<B>>),
    /// With the function that makes a replay a body of the same type.
    Recorded(Recording<B>, fn(Replay<B>) -> B),
}

impl<B: RequestBody> Kept<B> {
    pub(super) fn copy(&self) -> B {
        match self {
            Self::Unsent(body) => {
                let mut body = lock(body);
                body.as_ref()
                    .and_then(B::try_clone)
                    .or_else(|| body.take())
                    .expect("it is sent once")
            }
            Self::Recorded(recording, wrap) => wrap(recording.replay()),
        }
    }

    pub(super) fn is_whole(&self) -> bool {
        match self {
            Self::Unsent(body) => lock(body).as_ref().and_then(B::try_clone).is_some(),
            Self::Recorded(recording, _) => recording.is_whole(),
        }
    }

    pub(super) fn reclaim(&self) -> bool {
        match self {
            Self::Unsent(body) => lock(body).is_some(),
            Self::Recorded(recording, _) => recording.reclaim(),
        }
    }
}

impl RequestBody for String {
    fn try_clone(&self) -> Option<Self> {
        Some(self.clone())
    }
}

impl<Data: Buf + Clone + Send + 'static> RequestBody for Full<Data> {
    fn try_clone(&self) -> Option<Self> {
        Some(self.clone())
    }
}

impl<Data: Buf + 'static> RequestBody for Empty<Data> {
    fn try_clone(&self) -> Option<Self> {
        Some(Self::new())
    }
}

macro_rules! recorded {
    ($body:ty $(, $error:ident)?) => {
        impl$(<$error: 'static>)? RequestBody for $body {
            fn try_clone(&self) -> Option<Self> {
                None
            }

            fn keep(self, max_bytes: usize) -> Kept<Self> {
                Kept::Recorded(Recording::new(self, max_bytes), Self::new)
            }
        }
    };
}

recorded!(BoxBody<Bytes, E>, E);
recorded!(UnsyncBoxBody<Bytes, E>, E);
#[cfg(feature = "tonic")]
recorded!(tonic::body::Body);
