//! What becomes of the connection that a failed attempt used.

use std::time::Duration;

use hyper::Version;
use retry_runtime::http::HttpRetry;
use retry_runtime::{Backoff, Policy};
use retry_tests::script::{millis, secs};

use crate::client::kinds;
use crate::server::{Act, Server, status};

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
    use http_body_util::StreamBody;
    use hyper::body::{Bytes, Frame};
    use tower::{Layer, ServiceExt};

    let stub = tower::service_fn(async |_: hyper::Request<String>| {
        let frames = futures::stream::pending::<std::io::Result<Frame<Bytes>>>();
        hyper::Response::builder().status(503).body(StreamBody::new(frames))
    });
    let began = tokio::time::Instant::now();
    waiting(millis(100)).layer(stub).oneshot(hyper::Request::default()).await.unwrap();
    assert_eq!(began.elapsed(), millis(200));
}
