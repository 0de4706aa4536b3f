//! The retry loop as a body. The reader polls the loop, which leaves one piece in a slot and pauses.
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
use super::transfer::Piece;

#[derive(Clone, Default)]
pub(super) struct Outlet(Arc<Mutex<Option<Piece>>>);

impl Outlet {
    pub fn put(&self, piece: Piece) {
        *self.slot() = Some(piece);
    }

    /// Ready when the reader has taken the piece and polls again, so it needs no waker.
    pub async fn wanted(&self) {
        poll_fn(|_| if self.slot().is_some() { Poll::Pending } else { Poll::Ready(()) }).await;
    }

    fn slot(&self) -> MutexGuard<'_, Option<Piece>> {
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
    outlet: Outlet,
    left: Option<u64>,
}

/// Runs `download` until it has put the head in `outlet`.
pub(super) async fn response(
    download: impl Future<Output = Outcome> + Send + 'static,
    outlet: Outlet,
) -> Result<Response<ResumingBody>, DownloadError> {
    let download = Loop::Running(Mutex::new(Box::pin(download)));
    let mut body = ResumingBody { download, outlet, left: None };
    let Some(Piece::Head(head)) = poll_fn(|context| body.poll_piece(context)).await? else {
        unreachable!("the head comes first");
    };
    body.left = head.length;
    Ok(Response::from_parts(head.parts, body))
}

impl ResumingBody {
    fn poll_piece(
        &mut self,
        context: &mut Context<'_>,
    ) -> Poll<Result<Option<Piece>, DownloadError>> {
        if let Loop::Running(download) = &mut self.download {
            let download = download.get_mut().unwrap_or_else(PoisonError::into_inner);
            if let Poll::Ready(outcome) = download.as_mut().poll(context) {
                self.download = Loop::Ended(outcome);
            }
        }
        match (self.outlet.slot().take(), &self.download) {
            (Some(piece), _) => Poll::Ready(Ok(Some(piece))),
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
        let Some(Piece::Chunk(chunk)) = ready!(self.poll_piece(context))? else {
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
