//! Reading the rest of a response that is being retried. HTTP/1 can reuse a connection only after
//! that, and new ones would add handshakes to the load of a server that is already in trouble.

use std::boxed::Box;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Buf;
use http::Version;
use http_body::Body;

use super::transport::Response;

/// A body that takes longer than this, or is larger, costs more than a new connection.
pub(super) const MAX_TIME: Duration = Duration::from_secs(1);
const MAX_BYTES: usize = 64 * 1024;

/// Awaits `wait`, and never prolongs it. The response is dropped once it has been read, `limit` has
/// ended, or the wait is over.
pub(super) async fn during<Wait: Future>(
    wait: Wait,
    response: Option<impl Response>,
    limit: impl Future,
) -> Wait::Output {
    let response = response.filter(|response| response.version() < Version::HTTP_2);
    let mut body = response.map(|response| Box::pin(response.into_body()));
    let (mut wait, mut limit, mut room) = (pin!(wait), pin!(limit), MAX_BYTES);
    poll_fn(|context| {
        body.take_if(|body| discard(body.as_mut(), &mut room, context).is_ready());
        let waited = wait.as_mut().poll(context);
        body.take_if(|_| waited.is_ready() || limit.as_mut().poll(context).is_ready());
        waited
    })
    .await
}

/// Ready once the body has ended, failed or used up its room.
fn discard(mut body: Pin<&mut impl Body>, room: &mut usize, context: &mut Context<'_>) -> Poll<()> {
    while body.size_hint().lower() <= *room as u64 {
        let Some(Ok(frame)) = ready!(body.as_mut().poll_frame(context)) else { break };
        // An empty frame takes room too, so that their number is bounded.
        let size = frame.data_ref().map_or(0, Buf::remaining).max(1);
        let Some(left) = room.checked_sub(size) else { break };
        *room = left;
    }
    Poll::Ready(())
}
