//! A user's own rules and reports.

use std::sync::mpsc::{self, Receiver};

use hyper::StatusCode;
use retry_runtime::http::{Attempts, Exchange, HttpRetry};
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{RetryError, Verdict};
use retry_tests::script::{millis, secs};

use crate::at_once;
use crate::client::{Body, Library, kinds, request};
use crate::server::{Act, Server, status, with_header};

/// GitHub turns a request of any method away with a 403 that says when to come back.
fn github(exchange: &Exchange<'_>) -> Verdict {
    let has_wait = exchange.response_headers().is_some_and(|it| it.contains_key("retry-after"));
    if exchange.status() == Some(StatusCode::FORBIDDEN) && has_wait {
        Verdict::not_applied()
    } else {
        Verdict::unknown()
    }
}

/// Reports each run of a hook in a line.
fn reporting(retry: HttpRetry) -> (HttpRetry, Receiver<String>) {
    fn describe(exchange: &Exchange<'_>) -> String {
        let outcome = match (exchange.status(), exchange.error()) {
            (Some(status), None) => status.as_str().into(),
            (None, Some(error)) if error.is::<RetryError>() => "own error".into(),
            _ => String::from("client error"),
        };
        let left = exchange.response_headers().and_then(|it| it.get("x-ratelimit-remaining"));
        format!("{} {}: {outcome}, {left:?}", exchange.method(), exchange.uri().path())
    }
    let (retried, lines) = mpsc::channel();
    let gave_up = retried.clone();
    let retry = retry
        .on_retry(move |exchange, attempt| {
            assert!(attempt.wait().is_some());
            retried.send(format!("{attempt} {}", describe(exchange))).unwrap();
        })
        .on_give_up(move |exchange, attempt| {
            let reason = attempt.stop_reason().unwrap();
            gave_up.send(format!("{attempt} {}, {reason:?}", describe(exchange))).unwrap();
        });
    (retry, lines)
}

#[tokio::test]
async fn githubs_403_is_retried_on_any_method_after_its_wait_and_its_limits_are_reported() {
    let headers = vec![("retry-after", "7".into()), ("x-ratelimit-remaining", "12".into())];
    for kind in kinds() {
        let script = [Act::Answer(403, headers.clone()), status(201), status(403)];
        let (retry, lines) = reporting(at_once().classify(github));
        let (server, client, time) =
            (Server::running(&script), kind.with(retry), VirtualTime::new());
        let url = server.url() + "issues";
        assert_eq!(time.run_async(client.post(&url)).await.unwrap(), "201 1");
        assert!((secs(7)..secs(8)).contains(&time.elapsed()));
        assert_eq!(client.post(&url).await.unwrap(), "403 2");
        assert_eq!(lines.try_iter().collect::<Vec<_>>(), ["1 POST /issues: 403, Some(\"12\")"]);
    }
}

#[tokio::test]
async fn the_filter_is_asked_first_about_successes_and_errors_too() {
    let retry = at_once().classify(|exchange| match exchange.status().map(u16::from) {
        Some(202) => Verdict::transient(),
        Some(503) | None => Verdict::permanent(),
        _ => Verdict::unknown(),
    });
    for kind in kinds() {
        let script = [
            with_header(202, "retry-after", "5"),
            status(502),
            status(200),
            status(503),
            Act::Break,
        ];
        let (server, client) = (Server::running(&script), kind.with(retry.clone()));
        let time = VirtualTime::new();
        assert_eq!(time.run_async(client.get(&server.url())).await.unwrap(), "200 2");
        assert!(time.elapsed() >= secs(5));
        assert_eq!(client.get(&server.url()).await.unwrap(), "503 3");
        client.get(&server.url()).await.unwrap_err();
        assert_eq!(server.count(), 5);
    }
}

#[tokio::test]
async fn the_filter_judges_a_timeout() {
    for kind in kinds() {
        let retry = at_once().attempt_timeout(millis(300)).classify(|_| Verdict::permanent());
        let (retry, lines) = reporting(retry);
        kind.with(retry).get(&Server::running(&[Act::Hang]).url()).await.unwrap_err();
        assert_eq!(lines.try_iter().collect::<Vec<_>>(), ["1 GET /: own error, None, Permanent"]);
    }
}

#[tokio::test]
async fn the_filter_cannot_repeat_a_write_that_may_have_been_applied() {
    for kind in kinds() {
        let server = Server::running(&[status(400)]);
        let client = kind.with(at_once().classify(|_| Verdict::transient()));
        assert_eq!(client.post(&server.url()).await.unwrap(), "400 0");
    }
    for kind in kinds().filter(|kind| kind.0 == Library::Reqwest) {
        let script = [with_header(303, "location", "/"), with_header(403, "retry-after", "0")];
        let (server, client) = (Server::running(&script), kind.with(at_once().classify(github)));
        assert_eq!(client.post(&server.url()).await.unwrap(), "403 1");
    }
}

#[tokio::test]
async fn the_hooks_see_a_response_the_clients_error_and_a_timeout() {
    for kind in kinds() {
        let server = Server::running(&[status(503), Act::Break, Act::Hang]);
        let (retry, lines) = reporting(at_once().attempt_timeout(millis(500)));
        kind.with(retry).get(&server.url()).await.unwrap_err();
        assert_eq!(
            lines.try_iter().collect::<Vec<_>>(),
            [
                "1 GET /: 503, None",
                "2 GET /: client error, None",
                "3 GET /: own error, None, AttemptsExhausted"
            ]
        );
    }
}

#[tokio::test]
async fn a_body_that_was_not_kept_runs_only_the_hook_for_giving_up() {
    for kind in kinds() {
        let (retry, lines) = reporting(at_once().max_kept_bytes(1));
        let (server, body) =
            (Server::running(&[status(503)]), Body::of_chunks(futures::stream::iter(["text"])));
        kind.with(retry).send(request("PUT", &server.url(), body)).await.unwrap();
        assert_eq!(lines.try_iter().collect::<Vec<_>>(), ["1 PUT /: 503, None, BodyNotKept"]);
    }
}

#[tokio::test]
async fn a_response_that_took_retries_says_how_many_attempts() {
    for kind in kinds() {
        let server = Server::running(&[status(200), status(503), status(200), status(503)]);
        let client = kind.with(at_once());
        for count in [None, Some(2), Some(3)] {
            let response =
                client.begin(request("GET", &server.url(), Body::Bytes("".into()))).await;
            assert_eq!(response.unwrap().extensions().get().copied().map(Attempts::count), count);
        }
    }
}
