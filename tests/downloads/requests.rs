//! Which requests are sent again, before the response begins and after.

use std::time::Duration;

use reqwest::{Body, Method};
use retry_runtime::http::RequestExt;
use retry_runtime::{Classify, Retry};
use retry_tests::http_server::{Reply, Server};

use crate::file_server::{file, serve};
use crate::{AT_ONCE, client, get, read};

const LOST: Reply = Reply::CloseAfter("");

#[tokio::test]
async fn the_head_is_retried() {
    let server =
        Server::replying([LOST, Reply::status(503, &[]), Reply::ok("here")]).await.unwrap();
    assert_eq!(read(get(&server)).await.unwrap(), b"here");
}

#[tokio::test]
async fn an_error_page_is_never_given_as_the_file() {
    for (status, requests) in [(404, 1), (503, 3)] {
        let server = Server::replying([Reply::status(status, &[])]).await.unwrap();
        let error = get(&server).send_resumable(AT_ONCE).await.unwrap_err();
        assert_eq!(error.status().unwrap(), status);
        assert!(
            error.to_string().starts_with(&format!("the download failed: HTTP status {status}"))
        );
        assert_eq!(error.classify().is_transient(), status == 503);
        assert_eq!(server.received().len(), requests);
    }
}

#[tokio::test]
async fn a_response_with_no_body_is_passed_on() {
    let server = Server::replying([Reply::status(304, &[])]).await.unwrap();
    assert_eq!(get(&server).send_resumable(AT_ONCE).await.unwrap().status(), 304);

    let server = serve([file().cut_at(0)]).await;
    assert_eq!(read(client().head(&server.url)).await.unwrap(), b"");
    assert_eq!(server.received().len(), 1);
}

#[tokio::test]
async fn a_request_that_cannot_be_built_is_a_permanent_error() {
    let error = client().get("no url").send_resumable(AT_ONCE).await.unwrap_err();
    assert!(error.classify().is_permanent());
}

#[tokio::test]
async fn a_request_that_is_not_safe_to_repeat_is_sent_once() {
    let retry = Retry::new(AT_ONCE).attempt_timeout(Duration::from_millis(500));
    for fault in [LOST, Reply::StallAfter(""), Reply::status(503, &[]), Reply::status(429, &[])] {
        let server = Server::replying([fault]).await.unwrap();
        let (post, put) = (client().post(&server.url), client().put(&server.url));
        for request in [post, put.header("if-match", "\"1\"")] {
            request.body("order").send_resumable(&retry).await.unwrap_err();
        }
        assert_eq!(server.received().len(), 2);
    }
}

#[tokio::test]
async fn a_write_with_a_key_is_retried_until_its_response_begins() {
    let server = Server::replying([LOST, Reply::ok("done")]).await.unwrap();
    let request = client().post(&server.url).header("idempotency-key", "7").body("order");
    assert_eq!(read(request).await.unwrap(), b"done");
    assert_eq!(server.received()[1].body(), "order");
}

#[tokio::test]
async fn only_a_get_resumes() {
    for method in [Method::POST, Method::PUT, Method::DELETE] {
        let server = serve([file().cut_at(40), file()]).await;
        read(client().request(method, &server.url).header("idempotency-key", "7"))
            .await
            .unwrap_err();
        assert_eq!(server.received().len(), 1);
    }
}

#[tokio::test]
async fn a_request_whose_body_is_a_stream_is_sent_once() {
    let stream = || Body::wrap(String::from("query"));
    let server = Server::replying([LOST]).await.unwrap();
    get(&server).body(stream()).send_resumable(AT_ONCE).await.unwrap_err();
    assert_eq!(server.received().len(), 1);

    let server = serve([file().cut_at(40), file()]).await;
    read(get(&server).body(stream())).await.unwrap_err();
    assert_eq!(server.received().len(), 1);

    // This would otherwise ask for the rest with no failure in between.
    let server =
        serve([crate::file_server::File { bend: |asked| asked.start..50, ..file() }]).await;
    read(get(&server).header("range", "bytes=0-").body(stream())).await.unwrap_err();
    assert_eq!(server.received().len(), 1);
}
