//! What one request can ask of the middleware, and a client's own type of body.

use std::sync::mpsc;

use hyper::{Request, Response, Version};
use retry_runtime::http::{Idempotent, RequestBody};
use retry_runtime::{Backoff, Hedge, Policy};
use retry_tests::script::millis;
use tower::{Layer, ServiceExt};

use crate::at_once;
use crate::client::reqwest_client;
use crate::server::{Server, status, with_header};

const FIVE: Policy = Policy::new().max_attempts(5).backoff(Backoff::None);

#[tokio::test]
async fn over_reqwest_a_policy_or_idempotent_holds_for_its_own_request_alone() {
    let client = reqwest_client(Version::HTTP_11, at_once()).build();
    let server = Server::running(&[status(503)]);
    let (get, post) = (|| client.get(server.url()), || client.post(server.url()));
    for (request, attempts) in [
        (get().with_extension(FIVE), 5),
        (get(), 3),
        (post().with_extension(Idempotent), 3),
        (post().with_extension(Idempotent).with_extension(FIVE), 5),
        (post().with_extension(FIVE), 1),
    ] {
        let before = server.count();
        request.send().await.unwrap();
        assert_eq!(server.count() - before, attempts);
    }
}

#[tokio::test]
async fn a_requests_policy_sets_its_limits_too() {
    let client = reqwest_client(Version::HTTP_11, at_once()).build();
    for policy in [FIVE.max_retry_after(millis(10)), FIVE.max_elapsed(millis(10))] {
        let server = Server::running(&[with_header(429, "retry-after", "1")]);
        client.get(server.url()).with_extension(policy).send().await.unwrap();
        assert_eq!(server.count(), 1);
    }
}

/// An SDK's body, which is not `Sync`.
enum SdkBody {
    Text(&'static str),
    Stream(mpsc::Receiver<&'static str>),
}

impl RequestBody for SdkBody {
    fn try_clone(&self) -> Option<Self> {
        if let Self::Text(text) = self { Some(Self::Text(text)) } else { None }
    }
}

/// The bodies that a slow service is sent, when it answers 503 to all.
async fn bodies_sent(retry: retry_runtime::http::HttpRetry, request: Request<SdkBody>) -> String {
    let (report, seen) = mpsc::channel();
    let service = tower::service_fn(move |request: Request<SdkBody>| {
        let text = match request.into_body() {
            SdkBody::Text(text) => text,
            SdkBody::Stream(stream) => stream.recv().unwrap(),
        };
        report.send(text).unwrap();
        async {
            tokio::time::sleep(millis(100)).await;
            Response::builder().status(503).body(String::new())
        }
    });
    assert_eq!(retry.layer(service).oneshot(request).await.unwrap().status(), 503);
    seen.try_iter().collect()
}

#[tokio::test(start_paused = true)]
async fn under_the_layer_a_policy_and_idempotent_hold_too() {
    let post = |request: hyper::http::request::Builder| {
        bodies_sent(at_once(), request.method("POST").body(SdkBody::Text("a")).unwrap())
    };
    assert_eq!(post(Request::builder()).await, "a");
    assert_eq!(post(Request::builder().extension(Idempotent)).await, "aaa");
    assert_eq!(post(Request::builder().extension(Idempotent).extension(FIVE)).await, "aaaaa");
}

#[tokio::test(start_paused = true)]
async fn a_body_that_cannot_be_cloned_is_sent_once_and_never_hedged() {
    for retry in [at_once(), at_once().hedge(Hedge::after(millis(1)))] {
        let (chunks, stream) = mpsc::channel();
        chunks.send("a").unwrap();
        assert_eq!(bodies_sent(retry, Request::new(SdkBody::Stream(stream))).await, "a");
    }
}
