//! Which requests are sent again, and what the caller gets.

use hyper::Version;
use hyper::header::HeaderValue;
use reqwest_middleware::Next;
use retry_runtime::http::HttpRetry;
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{Backoff, Policy, Verdict};
use retry_tests::logs::Logs;
use retry_tests::script::{millis, secs};

use crate::client::{Body, Library, kinds, request, reqwest_client};
use crate::server::{Act, Server, status, with_header};
use crate::{at_once, patient};

#[tokio::test]
async fn an_idempotent_request_is_sent_again_as_it_was() {
    for (kind, method) in kinds().flat_map(|kind| [(kind, "PUT"), (kind, "DELETE")]) {
        let server = Server::running(&[status(503), Act::Break, status(200)]);
        let mut request = request(method, &(server.url() + "a"), Body::Bytes("text".into()));
        request.headers_mut().insert("x-trace", HeaderValue::from_static("7"));
        assert_eq!(kind.with(at_once()).send(request).await.unwrap(), "200 2");
        assert_eq!(server.lines(), vec![format!("{method} /a"); 3]);
        for received in server.received() {
            assert_eq!((received.version, received.body), (kind.1, Some("text".into())));
            assert_eq!(received.headers["x-trace"], "7");
        }
    }
}

#[tokio::test]
async fn the_last_response_comes_back_with_its_body() {
    for kind in kinds() {
        for (code, last) in [(503, 2), (404, 0), (501, 0), (507, 0), (202, 0)] {
            let server = Server::running(&[status(code)]);
            let answer = kind.with(at_once()).get(&server.url()).await.unwrap();
            assert_eq!((answer, server.count()), (format!("{code} {last}"), last + 1));
        }
    }
}

#[tokio::test]
async fn a_post_that_may_have_been_applied_is_sent_once() {
    let hinted = with_header(503, "retry-after", "0");
    for kind in kinds() {
        for fault in [status(500), status(408), hinted.clone(), Act::Break, Act::Hang] {
            let limit = matches!(fault, Act::Hang).then_some(millis(300));
            let server = Server::running(&[fault, status(200)]);
            let outcome = kind.with(at_once().attempt_timeout(limit)).post(&server.url()).await;
            assert!(!outcome.is_ok_and(|answer| answer.starts_with("200")));
            server.idle_after(1).await;
            assert_eq!(server.count(), 1);
        }
    }
}

#[tokio::test]
async fn a_post_that_was_turned_away_is_sent_again() {
    for (kind, body) in kinds().flat_map(|kind| [(kind, "order"), (kind, "")]) {
        let server = Server::running(&[status(429), status(425), status(201)]);
        let request = request("POST", &server.url(), Body::Bytes(body.into()));
        assert_eq!(kind.with(at_once()).send(request).await.unwrap(), "201 2");
        assert_eq!(server.bodies(), vec![Some(body.into()); 3]);
    }
}

#[tokio::test]
async fn a_key_or_a_declaration_makes_a_post_safe_to_repeat() {
    for kind in kinds() {
        for (retry, key, answer) in [
            (at_once(), "k1", "200 1"),
            (at_once(), "", "503 0"),
            (at_once().idempotent(), "", "200 1"),
        ] {
            let server = Server::running(&[status(503), status(200)]);
            let mut request = request("POST", &server.url(), Body::Bytes("order".into()));
            request.headers_mut().insert("idempotency-key", HeaderValue::from_static(key));
            assert_eq!(kind.with(retry).send(request).await.unwrap(), answer);
        }
    }
}

#[tokio::test]
async fn a_servers_hint_sets_the_wait_or_ends_the_call() {
    for kind in kinds() {
        let (time, client) = (VirtualTime::new(), kind.with(at_once()));
        let server = Server::running(&[with_header(429, "retry-after", "7"), status(200)]);
        assert_eq!(time.run_async(client.get(&server.url())).await.unwrap(), "200 1");
        assert!((secs(7)..secs(8)).contains(&time.elapsed()));

        for (name, value) in [("retry-after", "3600"), ("x-should-retry", "false")] {
            let server = Server::running(&[with_header(503, name, value)]);
            assert_eq!(client.get(&server.url()).await.unwrap(), "503 0");
        }
    }
}

#[tokio::test]
async fn max_elapsed_alone_bounds_the_retries() {
    let policy = Policy::new().backoff(Backoff::Fixed).base_delay(secs(1)).max_elapsed(secs(5));
    for kind in kinds() {
        let (server, client) = (Server::running(&[status(503)]), kind.with(HttpRetry::new(policy)));
        assert_eq!(VirtualTime::new().run_async(client.get(&server.url())).await.unwrap(), "503 5");
    }
}

#[tokio::test]
async fn an_attempt_that_times_out_is_dropped_and_retried() {
    for kind in kinds() {
        let server = Server::running(&[Act::Hang, status(200)]);
        let client = kind.with(patient().attempt_timeout(millis(300)));
        assert!(client.get(&server.url()).await.unwrap().starts_with("200"));
        server.idle_after(2).await;
    }
}

#[tokio::test]
async fn a_restart_is_ridden_out_and_a_post_arrives_once() {
    for kind in kinds() {
        let (server, client) = (Server::running(&[status(200)]), kind.with(patient()));
        let url = server.url();
        client.get(&url).await.unwrap();
        server.stop().await;
        // So that the client sees its connection close, and does not write into it.
        tokio::time::sleep(millis(20)).await;
        let restart = async {
            tokio::time::sleep(millis(100)).await;
            server.start();
        };
        let (read, written, ()) = tokio::join!(client.get(&url), client.post(&url), restart);
        assert!(read.unwrap().starts_with("200") && written.unwrap().starts_with("200"));
        assert_eq!(server.lines().iter().filter(|line| *line == "POST /").count(), 1);
    }
}

#[tokio::test]
async fn the_last_error_keeps_its_verdict() {
    for kind in kinds() {
        let error = kind.with(at_once()).post(&Server::stopped(&[]).url()).await.unwrap_err();
        // reqwest's own error cannot say that no redirect came first.
        let verdict = Verdict::of(&*error);
        assert_eq!(verdict.reason(), Some("connect failed"));
        assert_eq!(verdict.is_not_applied(), kind.0 == Library::Hyper);
    }
}

#[tokio::test]
async fn reqwests_extensions_pass_through_every_attempt() {
    fn count<'a>(
        request: reqwest::Request,
        extensions: &'a mut hyper::http::Extensions,
        next: Next<'a>,
    ) -> futures::future::BoxFuture<'a, reqwest_middleware::Result<reqwest::Response>> {
        *extensions.get_mut::<u32>().unwrap() += 1;
        next.run(request, extensions)
    }

    let server = Server::running(&[status(503)]);
    let client = reqwest_client(Version::HTTP_11, at_once()).with(count).build();
    let (request, mut extensions) =
        (client.get(server.url()).build().unwrap(), hyper::http::Extensions::new());
    extensions.insert(10_u32);
    client.execute_with_extensions(request, &mut extensions).await.unwrap();
    assert_eq!(extensions.get(), Some(&13_u32));
}

#[tokio::test]
async fn a_reqwest_requests_own_timeout_holds_for_every_attempt() {
    let (server, client) =
        (Server::running(&[Act::Hang]), reqwest_client(Version::HTTP_11, at_once()).build());
    assert!(client.get(server.url()).timeout(millis(300)).send().await.unwrap_err().is_timeout());
    server.idle_after(3).await;
}

#[test]
fn events_have_the_clients_name_the_method_and_the_host_and_no_more_of_the_url() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    for kind in kinds() {
        let ((), logs) = Logs::capture(|| {
            runtime.block_on(async {
                let client = kind.with(at_once().name("billing"));
                for server in [Server::running(&[status(503)]), Server::stopped(&[])] {
                    let address = server.port.address();
                    drop(client.get(&format!("http://u:secret@{address}/secret?t=secret")).await);
                }
            });
        });
        let events = logs.matching(" retry: ");
        assert_eq!(events.len(), 6, "{events:?}");
        assert!(events[0].contains("http 503") && events[3].contains("connect failed"));
        for event in events {
            assert!(event.contains("name=\"billing\""), "{event}");
            assert!(event.contains("method=\"GET\" host=\"127.0.0.1:"), "{event}");
            assert!(!event.contains("secret"), "{event}");
        }
    }
}
