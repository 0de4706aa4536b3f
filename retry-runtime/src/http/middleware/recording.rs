//! A streamed body, kept as it goes out so that it can be sent again. Nothing is read ahead of the
//! connection, so a stream that waits for the response cannot hang.

use std::any::Any;
use std::boxed::Box;
use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use std::vec::Vec;

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};

pub struct Recording<B>(Arc<Mutex<Shared<B>>>);

struct Shared<B> {
    source: B,
    size: SizeHint,
    frames: Vec<Frame<Bytes>>,
    /// How many more bytes may be kept. `None` once something was read and not kept.
    room: Option<usize>,
    has_ended: bool,
    /// Only a replay from this attempt may read the source.
    attempt: u64,
    reader: Option<Waker>,
}

/// A source that panicked may have lost a frame.
fn lock<B>(shared: &Mutex<Shared<B>>) -> MutexGuard<'_, Shared<B>> {
    shared.lock().unwrap_or_else(|poisoned| {
        let mut shared = PoisonError::into_inner(poisoned);
        shared.room = None;
        shared
    })
}

impl<B> Recording<B> {
    pub(super) fn new(source: B, limit: usize) -> Self
    where
        B: Body,
    {
        let size = source.size_hint();
        let fits = usize::try_from(size.lower()).is_ok_and(|least| least <= limit);
        Self(Arc::new(Mutex::new(Shared {
            has_ended: source.is_end_stream(),
            source,
            size,
            frames: Vec::new(),
            room: Some(if fits { limit } else { 0 }),
            attempt: 0,
            reader: None,
        })))
    }

    pub(super) fn replay(&self) -> Replay<B> {
        let attempt = lock(&self.0).attempt;
        Replay { shared: Arc::clone(&self.0), attempt, frames_read: 0, bytes_read: 0 }
    }

    pub(super) fn is_whole(&self) -> bool {
        lock(&self.0).is_whole()
    }

    /// Cuts off the replays that are out, unless the body cannot be sent again.
    pub(super) fn reclaim(&self) -> bool {
        let mut shared = lock(&self.0);
        if shared.room.is_none() {
            return false;
        }
        shared.attempt += 1;
        let reader = shared.reader.take();
        drop(shared);
        if let Some(reader) = reader {
            reader.wake();
        }
        true
    }
}

/// There will be no retry, so a stream that goes on need not be kept.
impl<B> Drop for Recording<B> {
    fn drop(&mut self) {
        if let Some(room) = &mut lock(&self.0).room {
            *room = 0;
        }
    }
}

impl<B> Shared<B> {
    fn is_whole(&self) -> bool {
        self.has_ended && self.room.is_some()
    }

    fn read_source(&mut self, context: &mut Context<'_>) -> Poll<Option<Framed<B::Error>>>
    where
        B: Body<Data = Bytes> + Unpin,
    {
        let polled = Pin::new(&mut self.source).poll_frame(context);
        match &polled {
            Poll::Pending => self.reader = Some(context.waker().clone()),
            Poll::Ready(None) => self.has_ended = true,
            Poll::Ready(Some(Err(_))) => self.room = None,
            Poll::Ready(Some(Ok(frame))) => {
                self.has_ended = frame.is_trailers() || self.source.is_end_stream();
                // An empty frame takes room too, so that their number is bounded.
                let size = frame.data_ref().map_or(0, |data| data.len().max(1));
                self.room = self.room.and_then(|room| room.checked_sub(size));
                match self.room {
                    Some(_) => self.frames.push(copy_of(frame)),
                    None => self.frames = Vec::new(),
                }
            }
        }
        polled
    }
}

type Framed<Error> = Result<Frame<Bytes>, Error>;

fn copy_of(frame: &Frame<Bytes>) -> Frame<Bytes> {
    match frame.trailers_ref() {
        Some(trailers) => Frame::trailers(trailers.clone()),
        None => Frame::data(frame.data_ref().cloned().unwrap_or_default()),
    }
}

/// The body of one attempt: what was kept, and then the rest of the source.
pub struct Replay<B> {
    shared: Arc<Mutex<Shared<B>>>,
    attempt: u64,
    frames_read: usize,
    bytes_read: u64,
}

impl<B> Replay<B> {
    fn is_cut_off(&self, shared: &Shared<B>) -> bool {
        self.attempt != shared.attempt && !shared.is_whole()
    }
}

impl<B: Body<Data = Bytes, Error: 'static> + Unpin> Body for Replay<B> {
    type Data = Bytes;
    type Error = B::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Framed<Self::Error>>> {
        let this = self.get_mut();
        let mut shared = lock(&this.shared);
        // It must never simply end: the server would take a part of the body for all of it.
        if this.is_cut_off(&shared) {
            return cut_off_error().map_or(Poll::Pending, |error| Poll::Ready(Some(Err(error))));
        }
        let polled = match shared.frames.get(this.frames_read) {
            Some(frame) => Poll::Ready(Some(Ok(copy_of(frame)))),
            None if shared.has_ended => Poll::Ready(None),
            None => shared.read_source(context),
        };
        if let Poll::Ready(Some(Ok(frame))) = &polled {
            this.frames_read += 1;
            this.bytes_read += frame.data_ref().map_or(0, |data| data.len() as u64);
        }
        polled
    }

    fn is_end_stream(&self) -> bool {
        let shared = lock(&self.shared);
        shared.has_ended && self.frames_read >= shared.frames.len() && !self.is_cut_off(&shared)
    }

    fn size_hint(&self) -> SizeHint {
        let (shared, mut left) = (lock(&self.shared), SizeHint::new());
        left.set_lower(shared.size.lower().saturating_sub(self.bytes_read));
        if let Some(upper) = shared.size.upper() {
            left.set_upper(upper.saturating_sub(self.bytes_read));
        }
        left
    }
}

/// `None` if no error of the type can be made. A bound would rule out the usual errors of a boxed
/// body, `Infallible` and hyper's.
fn cut_off_error<E: 'static>() -> Option<E> {
    const TEXT: &str = "the request is being sent again";

    let errors: Vec<Box<dyn Any>> = std::vec![
        Box::new(io::Error::other(TEXT)),
        Box::new(crate::http::BoxError::from(io::Error::other(TEXT))),
        #[cfg(feature = "tonic")]
        Box::new(tonic::Status::cancelled(TEXT)),
    ];
    errors.into_iter().find_map(|error| Some(*error.downcast().ok()?))
}
