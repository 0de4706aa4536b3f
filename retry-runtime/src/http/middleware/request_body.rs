//! The types of body that the layer can send more than once.

use std::any::Any;
use std::boxed::Box;
use std::error::Error;
use std::io;
use std::string::String;
use std::sync::Mutex;

use bytes::{Buf, Bytes};
use http_body_util::combinators::{BoxBody, UnsyncBoxBody};
use http_body_util::{Empty, Full};

use super::lock;
use super::recording::{Recording, Streamed};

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
    Recorded(Recording<B>),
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
            Self::Recorded(recording) => recording.replay(),
        }
    }

    pub(super) fn is_whole(&self) -> bool {
        match self {
            Self::Unsent(body) => lock(body).as_ref().and_then(B::try_clone).is_some(),
            Self::Recorded(recording) => recording.is_whole(),
        }
    }

    pub(super) fn reclaim(&self) -> bool {
        match self {
            Self::Unsent(body) => lock(body).is_some(),
            Self::Recorded(recording) => recording.reclaim(),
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

macro_rules! streamed {
    ($(<$parameter:ident>)? for $body:ty, $error:ty, $make_error:expr) => {
        impl$(<$parameter: 'static>)? RequestBody for $body {
            fn try_clone(&self) -> Option<Self> {
                None
            }

            fn keep(self, max_bytes: usize) -> Kept<Self> {
                Kept::Recorded(Recording::new(self, max_bytes, Self::new))
            }
        }

        impl$(<$parameter: 'static>)? Streamed for $body {
            type ReplayError = $error;
            const REPLAY_ERROR: fn(io::Error) -> Option<$error> = $make_error;
        }
    };
}

streamed!(<E> for BoxBody<Bytes, E>, E, convert);
streamed!(<E> for UnsyncBoxBody<Bytes, E>, E, convert);
#[cfg(feature = "tonic")]
streamed!(for tonic::body::Body, tonic::Status, |cause| {
    Some(tonic::Status::cancelled(std::format!("{cause}")))
});

/// A bound would rule out the usual errors of a boxed body, `Infallible` and hyper's.
fn convert<E: 'static>(cause: io::Error) -> Option<E> {
    let mut converted = None::<E>;
    let slot: &mut dyn Any = &mut converted;
    if let Some(slot) = slot.downcast_mut::<Option<io::Error>>() {
        *slot = Some(cause);
    } else if let Some(slot) = slot.downcast_mut::<Option<Box<dyn Error + Send + Sync>>>() {
        *slot = Some(cause.into());
    }
    converted
}
