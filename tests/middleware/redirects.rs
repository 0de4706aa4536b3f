//! reqwest follows redirects beneath the middleware, which sees only how the last request ended.

use futures::stream;
use hyper::Version;

use crate::at_once;
use crate::client::{Body, Kind, Library, kinds, request};
use crate::server::{Act, Server, status, with_header};

fn reqwest_kinds() -> impl Iterator<Item = Kind> {
    kinds().filter(|kind| kind.0 == Library::Reqwest)
}

fn bodies() -> [Body; 3] {
    [Body::Bytes("order".into()), Body::Bytes("".into()), Body::of_chunks(stream::iter(["order"]))]
}

#[tokio::test]
async fn a_post_is_not_repeated_when_its_redirect_is_turned_away() {
    for kind in reqwest_kinds() {
        for (code, target) in [(303, "/receipt"), (303, "/"), (302, "/"), (301, "/")] {
            for body in bodies() {
                let server = Server::running(&[with_header(code, "location", target), status(429)]);
                let answer = kind.with(at_once()).send(request("POST", &server.url(), body)).await;
                assert_eq!(answer.unwrap(), "429 1");
                assert_eq!(server.lines(), ["POST /".into(), format!("GET {target}")]);
            }
        }
    }
}

#[tokio::test]
async fn a_post_is_not_repeated_when_its_redirect_leads_to_a_dead_host() {
    for (kind, body) in reqwest_kinds().flat_map(|kind| bodies().map(|body| (kind, body))) {
        let dead = Server::stopped(&[]);
        let server = Server::running(&[with_header(303, "location", &dead.url())]);
        kind.with(at_once()).send(request("POST", &server.url(), body)).await.unwrap_err();
        assert_eq!(server.lines(), ["POST /"]);
    }
}

#[tokio::test]
async fn a_post_is_not_repeated_when_the_server_stops_after_redirecting_it() {
    for body in bodies() {
        let server = Server::running(&[Act::RedirectAndStop]);
        let client = Kind(Library::Reqwest, Version::HTTP_11).with(at_once());
        let time = retry_runtime::test_util::VirtualTime::new();
        time.run_async(client.send(request("POST", &server.url(), body))).await.unwrap_err();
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
    let client = crate::client::reqwest_client(Version::HTTP_11).with(at_once()).build();
    let url = format!("http://user:password@{}/#part", server.port.address());
    assert_eq!(client.post(url).send().await.unwrap().status(), 200);
}
