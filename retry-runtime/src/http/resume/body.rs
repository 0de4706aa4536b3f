//! The retry loop as a body. The reader polls the loop, which leaves the head or a chunk in a slot and pauses.
//! So nothing is spawned, nothing is read ahead, and dropping the response ends the download.

use std::boxed::Box;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http::Response;
use http_body::{Body, Frame, SizeHint};

use super::error::DownloadError;
use super::transfer::Output;

#[derive(Clone, Default)]
pub(super) struct Slot(Arc<Mutex<Option<Output>>>);

impl Slot {
    pub fn put(&self, output: Output) {
        *self.lock() = Some(output);
    }

    /// Ready when the reader has taken the output and polls again, so it needs no waker.
    pub async fn wanted(&self) {
        poll_fn(|_| if self.lock().is_some() { Poll::Pending } else { Poll::Ready(()) }).await;
    }

    fn lock(&self) -> MutexGuard<'_, Option<Output>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

type Outcome = Result<(), DownloadError>;

enum Loop {
    /// The mutex is never locked. It makes the body `Sync`, which reqwest requires.
    Running(Mutex<Pin<Box<dyn Future<Output = Outcome> + Send>>>),
    /// An error is given at every later poll too, since an end after it would pass for success.
    Ended(Outcome),
}

pub(super) struct ResumingBody {
    download: Loop,
    slot: Slot,
    left: Option<u64>,
}

/// Runs `download` until it has put the head in `slot`.
pub(super) async fn response(
    download: impl Future<Output = Outcome> + Send + 'static,
    slot: Slot,
) -> Result<Response<ResumingBody>, DownloadError> {
    let download = Loop::Running(Mutex::new(Box::pin(download)));
    let mut body = ResumingBody { download, slot, left: None };
    let Some(Output::Head(head)) = poll_fn(|context| body.poll_output(context)).await? else {
        unreachable!("the head comes first");
    };
    body.left = head.length;
    Ok(Response::from_parts(head.parts, body))
}

impl ResumingBody {
    fn poll_output(
        &mut self,
        context: &mut Context<'_>,
    ) -> Poll<Result<Option<Output>, DownloadError>> {
        if let Loop::Running(download) = &mut self.download {
            let download = download.get_mut().unwrap_or_else(PoisonError::into_inner);
            if let Poll::Ready(outcome) = download.as_mut().poll(context) {
                self.download = Loop::Ended(outcome);
            }
        }
        match (self.slot.lock().take(), &self.download) {
            (Some(output), _) => Poll::Ready(Ok(Some(output))),
            (None, Loop::Running(_)) => Poll::Pending,
            (None, Loop::Ended(outcome)) => Poll::Ready(outcome.clone().map(|()| None)),
        }
    }
}

impl Body for ResumingBody {
    type Data = Bytes;
    type Error = DownloadError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, DownloadError>>> {
        let Some(Output::Chunk(chunk)) = ready!(self.poll_output(context))? else {
            return Poll::Ready(None);
        };
        self.left = self.left.map(|left| left.saturating_sub(chunk.len() as u64));
        Poll::Ready(Some(Ok(Frame::data(chunk))))
    }

    fn is_end_stream(&self) -> bool {
        matches!(self.download, Loop::Ended(Ok(())))
    }

    fn size_hint(&self) -> SizeHint {
        self.left.map_or_else(SizeHint::default, SizeHint::with_exact)
    }
}
