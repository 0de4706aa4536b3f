//! Faults in `HttpRetry`, in front of a real server.

use http_body_util::Full;
use hyper::body::Bytes;
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use reqwest_middleware::{ClientBuilder, ClientWithMiddleware};
use retry_runtime::http::HttpRetry;
use retry_runtime::test_util::sweep_async;
use retry_runtime::{Hedge, Policy, Verdict};
use retry_tests::http_server::{Reply, Server};
use tower::{Layer, ServiceExt};

use super::*;

fn client(retry: HttpRetry) -> ClientWithMiddleware {
    ClientBuilder::new(reqwest::Client::builder().no_proxy().build().unwrap()).with(retry).build()
}

async fn server() -> Server {
    Server::replying([Reply::ok("done")]).await.unwrap()
}

#[tokio::test]
async fn a_get_is_sent_again_after_every_fault() {
    let retry = HttpRetry::new(Policy::new().max_attempts(5)).attempt_timeout(secs(3600));
    let faults = [Fault::Refused, Fault::Throttled(secs(30)), Fault::Hang, Fault::ReplyLost];
    let (time, server) = (injecting("http", faults), server().await);
    let response = time.run_async(client(retry).get(&server.url).send()).await.unwrap();
    assert_eq!(response.text().await.unwrap(), "done");
    assert_eq!(server.received().len(), 2);
    assert!(time.waits()[1] >= secs(30) && time.elapsed() >= secs(3630));
}

#[tokio::test]
async fn a_post_through_the_layer_is_sent_again_only_after_a_refusal() {
    let (time, server) = (injecting("orders", [Fault::Refused, Fault::ReplyLost]), server().await);
    let inner = Client::builder(TokioExecutor::new()).build_http::<Full<Bytes>>();
    let service = HttpRetry::new(Policy::new()).name("orders").layer(inner);
    let request = hyper::Request::post(&server.url).body("pizza".into()).unwrap();
    let error = time.run_async(service.oneshot(request)).await.unwrap_err();
    assert_eq!(error.downcast_ref::<io::Error>().unwrap().kind(), io::ErrorKind::ConnectionReset);
    assert_eq!(server.received().iter().map(hyper::Request::body).collect::<Vec<_>>(), ["pizza"]);
}

#[tokio::test]
async fn the_users_filter_judges_a_fault() {
    let retry = HttpRetry::new(Policy::new()).classify(|_| Verdict::permanent());
    let (time, server) = (injecting("http", [Fault::Refused]), server().await);
    assert!(time.run_async(client(retry).get(&server.url).send()).await.is_err());
    assert!(server.received().is_empty());
}

#[tokio::test]
async fn a_hang_leaves_a_hedged_copy_the_time_to_reach_the_server() {
    let retry = HttpRetry::new(Policy::new()).hedge(Hedge::after(secs(1))).attempt_timeout(secs(9));
    let (time, server) = (injecting("http", [Fault::Hang]), server().await);
    time.run_async(client(retry).get(&server.url).send()).await.unwrap();
    assert_eq!((time.elapsed(), server.received().len()), (secs(1), 1));
}

async fn sweep_a_write(method: reqwest::Method) {
    let client = client(HttpRetry::new(Policy::new()));
    sweep_async(async |time| {
        let server = server().await;
        let _ = time.run_async(client.request(method.clone(), &server.url).send()).await;
        assert!(server.received().len() <= 1);
    })
    .await;
}

#[tokio::test]
async fn a_post_passes_a_sweep() {
    sweep_a_write(reqwest::Method::POST).await;
}

#[tokio::test]
#[should_panic = "`Fault::ReplyLost` in attempt 1 of call 1 of `http`"]
async fn a_put_that_is_not_idempotent_fails_a_sweep() {
    sweep_a_write(reqwest::Method::PUT).await;
}
