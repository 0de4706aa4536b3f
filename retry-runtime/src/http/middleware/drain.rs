//! Reading the rest of a response that is being retried. HTTP/1 can reuse a connection only after
//! that, and new ones would add handshakes to the load of a server that is already in trouble.

use std::future::poll_fn;
use std::pin::pin;

use http::{Response, Version};
use http_body::Body;

use crate::http::error_body::{self, MAX_BYTES};

/// Awaits `wait`, and never prolongs it. A large or slow body costs more than a new connection, so
/// it is dropped unfinished.
pub(super) async fn during(wait: impl Future, response: Option<Response<impl Body>>) {
    let body = response.filter(|it| it.version() < Version::HTTP_2).map(Response::into_body);
    let body = body.filter(|body| body.size_hint().lower() <= MAX_BYTES as u64);
    let (mut wait, mut reading) = (pin!(wait), pin!(body.map(error_body::read)));
    poll_fn(|context| {
        if reading.as_mut().as_pin_mut().is_some_and(|it| it.poll(context).is_ready()) {
            reading.set(None);
        }
        wait.as_mut().poll(context).map(drop)
    })
    .await;
}
