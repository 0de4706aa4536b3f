//! Requests whose second copy would meet what the first has done.

use hyper::Request;
use retry_runtime::Hedge;
use retry_tests::script::millis;

use crate::at_once;
use crate::client::{Body, kinds};
use crate::server::{Act, Server, status};

fn request(method: &str, server: &Server, headers: &[(&str, &str)]) -> Request<Body> {
    let request = Request::builder().method(method).uri(server.url());
    let request =
        headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    request.body(Body::Bytes("lease".into())).unwrap()
}

const KEY: (&str, &str) = ("idempotency-key", "k1");
const CONDITIONS: [(&str, &str); 3] = [
    ("if-match", "\"1\""),
    ("if-none-match", "*"),
    ("if-unmodified-since", "Sat, 29 Oct 1994 19:43:31 GMT"),
];

#[tokio::test]
async fn a_conditional_write_does_not_lose_to_itself() {
    for (kind, condition) in kinds().flat_map(|kind| CONDITIONS.map(|it| (kind, it))) {
        for (method, retry) in
            [("PUT", at_once()), ("DELETE", at_once()), ("POST", at_once().idempotent())]
        {
            let server = Server::running(&[Act::Break, status(412)]);
            kind.with(retry).send(request(method, &server, &[condition])).await.unwrap_err();
            assert_eq!(server.count(), 1, "{method} {condition:?}");
        }
    }
}

#[tokio::test]
async fn a_conditional_request_is_retried_if_it_reads_has_a_key_or_was_turned_away() {
    let condition = CONDITIONS[0];
    for kind in kinds() {
        for (method, headers, first) in [
            ("GET", &[condition][..], 503),
            ("PUT", &[condition, KEY], 503),
            ("PUT", &[condition], 429),
        ] {
            let server = Server::running(&[status(first), status(200)]);
            let answer = kind.with(at_once()).send(request(method, &server, headers)).await;
            assert_eq!(answer.unwrap(), "200 1", "{method} {first}");
        }
    }
}

#[tokio::test]
async fn a_conditional_write_gets_no_hedged_copy() {
    for kind in kinds() {
        let server = Server::running(&[Act::Hang, status(412)]);
        let retry = at_once().hedge(Hedge::after(millis(0))).attempt_timeout(millis(300));
        kind.with(retry).send(request("PUT", &server, &CONDITIONS[..1])).await.unwrap_err();
        server.idle_after(1).await;
        assert_eq!(server.count(), 1);
    }
}

#[tokio::test]
async fn a_409_is_transient_only_for_the_repeat_of_a_keyed_request() {
    for kind in kinds() {
        for (method, headers, script, answer) in [
            ("POST", &[KEY][..], &[503, 409, 201][..], "201 2"),
            ("POST", &[KEY], &[409, 201], "409 0"),
            ("PUT", &[], &[503, 409, 201], "409 1"),
        ] {
            let server = Server::running(&script.iter().copied().map(status).collect::<Vec<_>>());
            let sent = kind.with(at_once()).send(request(method, &server, headers)).await;
            assert_eq!(sent.unwrap(), answer);
        }
    }
}
