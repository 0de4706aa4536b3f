//! The retry loop as a body. The reader polls the loop, which sends it the head or a chunk and pauses.
//! So nothing is spawned, nothing is read ahead, and dropping the response ends the download.

use std::boxed::Box;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Mutex, PoisonError};
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http::Response;
use http_body::{Body, Frame, SizeHint};

use super::download;
use super::error::DownloadError;
use super::transfer::{Output, Request};
use crate::shared_settings::Retry;

type Outcome = Result<(), DownloadError>;
type Download = Pin<Box<dyn Future<Output = Outcome> + Send>>;

pub(super) struct ResumingBody {
    /// The mutex is never locked. It makes the body `Sync`, which reqwest requires.
    download: Mutex<(Download, Receiver<Output>)>,
    /// An error is given at every later poll too, since an end after it would pass for success.
    outcome: Option<Outcome>,
    left: Option<u64>,
}

/// Runs the download until it has sent the head.
pub(super) async fn response(
    request: Request,
    retry: Retry,
) -> Result<Response<ResumingBody>, DownloadError> {
    let (reader, outputs) = channel();
    let download: Download = Box::pin(download::run(request, retry.snapshot(), reader));
    let mut body = ResumingBody { download: (download, outputs).into(), outcome: None, left: None };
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
        let (download, outputs) = self.download.get_mut().unwrap_or_else(PoisonError::into_inner);
        if self.outcome.is_none() {
            if let Poll::Ready(outcome) = download.as_mut().poll(context) {
                self.outcome = Some(outcome);
            }
        }
        match (outputs.try_recv(), &self.outcome) {
            (Ok(output), _) => Poll::Ready(Ok(Some(output))),
            (Err(_), None) => Poll::Pending,
            (Err(_), Some(outcome)) => Poll::Ready(outcome.clone().map(|()| None)),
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
        matches!(self.outcome, Some(Ok(())))
    }

    fn size_hint(&self) -> SizeHint {
        self.left.map_or_else(SizeHint::default, SizeHint::with_exact)
    }
}
