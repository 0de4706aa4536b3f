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
#[should_panic = "`Fault::ReplyLost` in attempt 1 of call 1 of `http: PUT /`"]
async fn a_put_that_is_not_idempotent_fails_a_sweep() {
    sweep_a_write(reqwest::Method::PUT).await;
}

#[tokio::test]
async fn a_sweep_tells_requests_apart_by_method_and_path_even_if_an_id_differs_in_each_run() {
    let (client, runs) = (client(HttpRetry::new(Policy::new())), std::cell::Cell::new(0));
    let report = sweep_async(async |time| {
        time.exempt("DELETE /cart");
        let (server, id) = (server().await, runs.replace(runs.get() + 1));
        let url = |path: &str| format!("{}{path}", server.url);
        let scenario = async {
            client.get(url("/menu?key=secret")).send().await?;
            client.post(url("/orders")).send().await?;
            client.put(url(&format!("/orders/{id}"))).send().await?;
            client.delete(url("/cart")).send().await
        };
        drop(time.run_async(scenario).await);
    })
    .await;
    let rows: Vec<_> = report.to_string().lines().skip(2).map(|it| it.trim().to_owned()).collect();
    let expected = [
        "3  retried          http: GET /menu",
        "3  not retried      http: POST /orders",
        "3  retried          http: PUT /orders/0",
    ];
    assert_eq!(rows, expected);
    assert!(report.retries_lost_reply("http") && !report.retries_lost_reply("POST /orders"));
}

#[tokio::test]
async fn a_fault_can_be_given_to_one_method_and_path() {
    let (time, server) = (injecting("POST /orders", [Fault::ReplyLost]), server().await);
    let (client, url) = (client(HttpRetry::new(Policy::new())), format!("{}/orders", server.url));
    assert!(time.run_async(client.get(&url).send()).await.is_ok());
    assert!(time.run_async(client.post(&url).send()).await.is_err());
    assert_eq!(server.received().len(), 2);
}
