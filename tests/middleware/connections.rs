//! What becomes of the connection that a failed attempt used.

use std::time::Duration;

use http_body_util::StreamBody;
use hyper::body::{Bytes, Frame};
use hyper::{Request, Version};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::{HttpConnector, capture_connection};
use hyper_util::rt::TokioExecutor;
use retry_runtime::http::{Attempts, HttpRetry};
use retry_runtime::{Backoff, Policy};
use retry_tests::script::{millis, secs};
use tokio::net::TcpStream;
use tower::{Layer, ServiceBuilder, ServiceExt};

use crate::client::kinds;
use crate::server::{Act, Port, Server, status};
use crate::{at_once, patient};

fn waiting(wait: Duration) -> HttpRetry {
    HttpRetry::new(Policy::new().backoff(Backoff::Fixed).base_delay(wait))
}

#[tokio::test]
async fn a_retry_reuses_the_connection_of_a_response_whose_body_came_late() {
    for kind in kinds().filter(|kind| kind.1 == Version::HTTP_11) {
        let server = Server::running(&[Act::SlowBody(503), status(200)]);
        assert_eq!(kind.with(waiting(secs(1))).get(&server.url()).await.unwrap(), "200 1");
        assert_eq!(server.connection_count(), 1);
    }
}

#[tokio::test]
async fn a_body_that_never_ends_is_given_up_long_before_the_wait_is_over() {
    for (kind, act) in kinds().flat_map(|kind| [(kind, Act::Endless(503)), (kind, Act::Flood(503))])
    {
        let (server, client) = (Server::running(&[act]), kind.with(waiting(secs(3600))));
        let url = server.url();
        tokio::select! {
            outcome = client.get(&url) => panic!("it did not wait: {outcome:?}"),
            () = server.idle_after(1) => {}
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_body_that_never_comes_does_not_prolong_the_wait() {
    let stub = tower::service_fn(async |_: Request<String>| {
        let frames = futures::stream::pending::<std::io::Result<Frame<Bytes>>>();
        hyper::Response::builder().status(503).body(StreamBody::new(frames))
    });
    let began = tokio::time::Instant::now();
    waiting(millis(100)).layer(stub).oneshot(Request::default()).await.unwrap();
    assert_eq!(began.elapsed(), millis(200));
}

/// The URL of a relay to `server`. Its first connection stays open and passes nothing on.
fn silent_at_first(server: &Server) -> String {
    let (port, address) = (Port::new(), server.port.address());
    let (url, listener) = (port.url(), port.listen());
    tokio::spawn(async move {
        let _silent = listener.accept().await;
        while let Ok((mut client, _)) = listener.accept().await {
            let mut server = TcpStream::connect(address).await.unwrap();
            tokio::spawn(
                async move { tokio::io::copy_bidirectional(&mut client, &mut server).await },
            );
        }
    });
    url
}

fn http2_client() -> Client<HttpConnector, String> {
    Client::builder(TokioExecutor::new()).http2_only(true).build_http()
}

fn get(url: String) -> Request<String> {
    Request::get(url).body(String::new()).unwrap()
}

#[tokio::test]
async fn a_silent_http2_connection_is_given_up_after_a_timeout_of_ours_or_of_towers() {
    let (server, limit) = (Server::running(&[status(200)]), millis(500));
    let attempts =
        |response: hyper::Response<_>| response.extensions().get::<Attempts>().unwrap().count();
    let ours = at_once().attempt_timeout(limit).layer(http2_client());
    assert_eq!(attempts(ours.oneshot(get(silent_at_first(&server))).await.unwrap()), 2);
    // The layer watches connections once it has learnt that there is a timeout beneath it.
    let towers = ServiceBuilder::new().layer(at_once()).timeout(limit).service(http2_client());
    for expected in [3, 2] {
        let response = towers.clone().oneshot(get(silent_at_first(&server))).await.unwrap();
        assert_eq!(attempts(response), expected);
    }
}

#[tokio::test]
async fn any_other_failure_keeps_the_http2_connection_and_the_callers_capture_of_it() {
    let server = Server::running(&[status(503), Act::Break, status(200), status(503), status(200)]);
    let client = at_once().attempt_timeout(secs(60)).layer(http2_client());
    client.clone().oneshot(get(server.url())).await.unwrap();
    let mut request = get(server.url());
    let captured = capture_connection(&mut request);
    client.oneshot(request).await.unwrap();
    assert_eq!((server.count(), server.connection_count()), (5, 1));
    assert!(captured.connection_metadata().is_some());
}

#[tokio::test]
async fn reqwests_keep_alive_gets_a_retry_off_a_silent_http2_connection() {
    let client = reqwest::Client::builder().no_proxy().http2_prior_knowledge();
    let client =
        client.http2_keep_alive_interval(millis(200)).http2_keep_alive_timeout(millis(500));
    let client = reqwest_middleware::ClientBuilder::new(client.build().unwrap());
    let client = client.with(patient().attempt_timeout(millis(300))).build();
    let server = Server::running(&[status(200)]);
    let answer = tokio::time::timeout(secs(30), client.get(silent_at_first(&server)).send()).await;
    assert_eq!(answer.unwrap().unwrap().status(), 200);
}
