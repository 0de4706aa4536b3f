//! The types of body that the layer can send more than once.

use std::any::Any;
use std::boxed::Box;
use std::error::Error;
use std::io;
use std::string::String;

use bytes::{Buf, Bytes};
use http_body_util::combinators::{BoxBody, UnsyncBoxBody};
use http_body_util::{Empty, Full};

use super::recording::{Recording, Replay, Streamed};

/// A request body that [`HttpRetry`](super::HttpRetry) can send again.
///
/// `Full`, `Empty` and `String` are cloned. `BoxBody`, `UnsyncBoxBody` and, with the feature
/// `tonic`, tonic's `Body` are kept as they are sent. Box a body of any other type.
#[diagnostic::on_unimplemented(
    message = "`HttpRetry` cannot send a body of the type `{Self}` again",
    note = "use `Full`, `Empty` or `String`, or box it with `http_body_util::BodyExt::boxed_unsync`",
    note = "tonic's body needs the feature `tonic` of retry-runtime"
)]
pub trait RequestBody: Sized + Send + 'static {
    #[doc(hidden)]
    type Kept: Kept<Self> + Send + Sync;
}

pub trait Kept<Body> {
    fn keep(body: Body, limit: usize) -> Self;
    fn copy(&self) -> Body;
    fn is_whole(&self) -> bool;
    fn reclaim(&self) -> bool;
}

pub struct InMemory<Body>(Body);

impl<Body: Clone> Kept<Body> for InMemory<Body> {
    fn keep(body: Body, _: usize) -> Self {
        Self(body)
    }

    fn copy(&self) -> Body {
        self.0.clone()
    }

    fn is_whole(&self) -> bool {
        true
    }

    fn reclaim(&self) -> bool {
        true
    }
}

impl<Body: Streamed> Kept<Body> for Recording<Body> {
    fn keep(body: Body, limit: usize) -> Self {
        Self::new(body, limit)
    }

    fn copy(&self) -> Body {
        self.replay()
    }

    fn is_whole(&self) -> bool {
        self.is_whole()
    }

    fn reclaim(&self) -> bool {
        self.reclaim()
    }
}

impl RequestBody for String {
    type Kept = InMemory<Self>;
}

impl<Data: Buf + Clone + Send + Sync + 'static> RequestBody for Full<Data> {
    type Kept = InMemory<Self>;
}

impl<Data: Buf + 'static> RequestBody for Empty<Data> {
    type Kept = InMemory<Self>;
}

macro_rules! boxed_bodies {
    ($($body:ident),*) => {$(
        impl<E: 'static> RequestBody for $body<Bytes, E> {
            type Kept = Recording<Self>;
        }

        impl<E: 'static> Streamed for $body<Bytes, E> {
            type ReplayError = E;

            fn wrap(replay: Replay<Self>) -> Self {
                Self::new(replay)
            }

            fn replay_error(cause: io::Error) -> Option<E> {
                convert(cause)
            }
        }
    )*};
}

boxed_bodies!(BoxBody, UnsyncBoxBody);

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

#[cfg(feature = "tonic")]
impl RequestBody for tonic::body::Body {
    type Kept = Recording<Self>;
}

#[cfg(feature = "tonic")]
impl Streamed for tonic::body::Body {
    type ReplayError = tonic::Status;

    fn wrap(replay: Replay<Self>) -> Self {
        Self::new(replay)
    }

    fn replay_error(cause: io::Error) -> Option<tonic::Status> {
        Some(tonic::Status::cancelled(std::string::ToString::to_string(&cause)))
    }
}
