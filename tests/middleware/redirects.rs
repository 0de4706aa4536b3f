//! reqwest follows redirects beneath the middleware, which sees only how the last request ended.

use futures::stream;
use hyper::{Request, Version};
use retry_tests::logs::Logs;

use crate::at_once;
use crate::client::{Body, Kind, Library, kinds, request, reqwest_client, write_client};
use crate::server::{Act, Server, status, with_header};

fn reqwest_kinds() -> impl Iterator<Item = Kind> {
    kinds().filter(|kind| kind.0 == Library::Reqwest)
}

fn posts(url: &str) -> Vec<Request<Body>> {
    let stream = Body::of_chunks(stream::iter(["order"]));
    let bodies = [Body::Bytes("order".into()), Body::Bytes("".into()), stream];
    bodies.map(|body| request("POST", url, body)).into()
}

/// A fresh server for each kind of `POST`.
fn cases(script: &[Act]) -> impl Iterator<Item = (Server, Request<Body>)> {
    (0..posts("/").len()).map(|index| {
        let server = Server::running(script);
        let post = posts(&server.url()).swap_remove(index);
        (server, post)
    })
}

#[tokio::test]
async fn any_post_that_was_turned_away_with_no_redirect_is_sent_again() {
    for kind in reqwest_kinds() {
        for (server, post) in cases(&[status(429), status(200)]) {
            assert_eq!(kind.with(at_once()).send(post).await.unwrap(), "200 1");
            assert!(matches!(&server.bodies()[..], [Some(a), Some(b)] if a == b));
        }
    }
}

#[tokio::test]
async fn a_multipart_post_is_sent_again_after_a_429_and_not_after_a_redirect() {
    let redirected = [with_header(303, "location", "/"), status(429)];
    for kind in reqwest_kinds() {
        for (script, posts) in [([status(429), status(200)], 2), (redirected.clone(), 1)] {
            let (server, client) = (Server::running(&script), reqwest_client(kind.1, at_once()));
            let form = reqwest::multipart::Form::new().text("title", "notes");
            client.build().post(server.url()).multipart(form).send().await.unwrap();
            assert_eq!(server.lines().iter().filter(|line| *line == "POST /").count(), posts);
        }
    }
}

#[tokio::test]
async fn a_post_is_not_repeated_when_its_redirect_comes_before_its_body_is_read() {
    for kind in reqwest_kinds() {
        let server = Server::running(&[Act::RedirectUnread, status(429)]);
        let post = request("POST", &server.url(), Body::Bytes(vec![0; 16 << 20].into()));
        assert_eq!(kind.with(at_once()).send(post).await.unwrap(), "429 1");
        assert_eq!(server.lines(), ["POST /", "GET /"]);
    }
}

#[test]
fn without_for_client_only_a_keyed_post_is_retried_and_one_warning_says_why() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let client =
        reqwest_middleware::ClientBuilder::new(write_client(Version::HTTP_11).into_inner());
    let client = client.with(at_once().name("without for_client")).build();
    let post = |code, key: &str| {
        let (count, logs) = Logs::capture(|| {
            runtime.block_on(async {
                let server = Server::running(&[status(code)]);
                client.post(server.url()).header("idempotency-key", key).send().await.unwrap();
                server.count()
            })
        });
        (count, logs.matching("for_client`").len())
    };
    let seen = [post(503, ""), post(429, "k1"), post(429, ""), post(429, "")];
    assert_eq!(seen, [(1, 0), (3, 0), (1, 1), (1, 0)]);
}

#[tokio::test]
async fn a_post_is_not_repeated_when_its_redirect_is_turned_away() {
    for kind in reqwest_kinds() {
        for (code, target) in [(303, "/receipt"), (303, "/"), (302, "/"), (301, "/")] {
            for (server, post) in cases(&[with_header(code, "location", target), status(429)]) {
                let answer = kind.with(at_once()).send(post).await;
                assert_eq!(answer.unwrap(), "429 1");
                assert_eq!(server.lines(), ["POST /".into(), format!("GET {target}")]);
            }
        }
    }
}

#[tokio::test]
async fn a_post_is_not_repeated_when_its_redirect_leads_to_a_dead_host() {
    let dead = Server::stopped(&[]);
    for kind in reqwest_kinds() {
        for (server, post) in cases(&[with_header(303, "location", &dead.url())]) {
            kind.with(at_once()).send(post).await.unwrap_err();
            assert_eq!(server.lines(), ["POST /"]);
        }
    }
}

#[tokio::test]
async fn a_post_is_not_repeated_when_the_server_stops_after_redirecting_it() {
    for (server, post) in cases(&[Act::RedirectAndStop]) {
        let client = Kind(Library::Reqwest, Version::HTTP_11).with(at_once());
        let time = retry_runtime::test_util::VirtualTime::new();
        time.run_async(client.send(post)).await.unwrap_err();
        assert_eq!((server.count(), time.waits()), (1, vec![]));
    }
}

#[tokio::test]
async fn a_post_still_follows_a_307_with_its_body() {
    for kind in reqwest_kinds() {
        let server = Server::running(&[with_header(307, "location", "/moved"), status(429)]);
        assert_eq!(kind.with(at_once()).post(&server.url()).await.unwrap(), "429 1");
        assert_eq!(server.lines(), ["POST /", "POST /moved"]);
        assert_eq!(server.bodies(), vec![Some("order".into()); 2]);
    }
}

#[tokio::test]
async fn a_get_is_retried_from_its_first_url() {
    for kind in reqwest_kinds() {
        let server =
            Server::running(&[with_header(302, "location", "/moved"), status(429), status(200)]);
        assert_eq!(kind.with(at_once()).get(&server.url()).await.unwrap(), "200 2");
        assert_eq!(server.lines(), ["GET /", "GET /moved", "GET /"]);
    }
}

#[tokio::test]
async fn a_fragment_or_a_password_is_not_taken_for_a_redirect() {
    let server = Server::running(&[status(429), status(200)]);
    let client = reqwest_client(Version::HTTP_11, at_once()).build();
    let url = format!("http://user:password@{}/#part", server.port.address());
    assert_eq!(client.post(url).send().await.unwrap().status(), 200);
}
