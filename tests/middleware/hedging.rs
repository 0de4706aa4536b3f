//! A second copy of a slow request.

use futures::channel::mpsc;
use futures::stream;
use retry_runtime::http::HttpRetry;
use retry_runtime::{Hedge, Policy};
use retry_tests::script::millis;
use tokio::time::{sleep, timeout};

use crate::at_once;
use crate::client::{Body, kinds, request};
use crate::server::{Act, Server, status};

fn hedged() -> HttpRetry {
    at_once().hedge(Hedge::after(millis(200)))
}

#[tokio::test]
async fn the_winners_body_stays_readable_and_the_loser_is_dropped() {
    for kind in kinds() {
        let (server, client) =
            (Server::running(&[Act::Hang, Act::SlowBody(200)]), kind.with(hedged()));
        assert_eq!(client.get(&server.url()).await.unwrap(), "200 slow body");
        server.idle_after(2).await;
        assert_eq!(server.count(), 2);
    }
}

#[tokio::test]
async fn a_copy_that_fails_leaves_the_first_running_and_a_404_ends_the_call() {
    for kind in kinds() {
        let (server, client) = (Server::running(&[Act::Hang, status(503)]), kind.with(hedged()));
        assert!(timeout(millis(500), client.get(&server.url())).await.is_err());
        server.idle_after(1).await;
        assert!(server.count() <= 2);

        let server = Server::running(&[Act::Hang, status(404)]);
        assert_eq!(client.get(&server.url()).await.unwrap(), "404 1");
    }
}

#[tokio::test]
async fn a_post_gets_no_copy_even_with_a_key() {
    for (kind, header) in kinds().flat_map(|kind| [(kind, "idempotency-key"), (kind, "other")]) {
        let server = Server::running(&[Act::Hang, status(200)]);
        let once = HttpRetry::new(Policy::new().max_attempts(1));
        let client = kind.with(once.hedge(Hedge::after(millis(0))).attempt_timeout(millis(300)));
        let mut post = request("POST", &server.url(), Body::Bytes("order".into()));
        post.headers_mut().insert(header, 1.into());
        let error = client.send(post).await.unwrap_err();
        assert_eq!(error.to_string(), "the call timed out (at least one attempt ran)");
        server.idle_after(1).await;
        assert_eq!(server.count(), 1);
    }
}

#[tokio::test]
async fn a_stream_gets_a_copy_only_once_it_is_whole() {
    for kind in kinds() {
        let (server, client) = (Server::running(&[Act::Hang, status(200)]), kind.with(hedged()));
        let body = Body::of_chunks(stream::iter(["one ", "two"]));
        assert_eq!(client.send(request("PUT", &server.url(), body)).await.unwrap(), "200 1");
        assert_eq!(server.bodies(), vec![Some("one two".into()); 2]);

        let (server, (chunks, stream)) = (Server::running(&[status(200)]), mpsc::unbounded());
        chunks.unbounded_send("one ").unwrap();
        let rest = async move {
            sleep(millis(300)).await;
            chunks.unbounded_send("two").unwrap();
        };
        tokio::join!(client.send(request("PUT", &server.url(), Body::of_chunks(stream))), rest)
            .0
            .unwrap();
        assert_eq!(server.bodies(), [Some("one two".into())]);
    }
}
