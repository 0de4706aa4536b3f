//! What a download asks of the guards in its `Retry`, and tells them.

use std::time::Duration;

use retry_runtime::http::RequestExt;
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{BreakerState, Budget, Bulkhead, CircuitBreaker, Pacer, Retry};
use retry_tests::http_server::{Reply, Server};
use retry_tests::script::secs;

use crate::file_server::{contents, file, serve};
use crate::{AT_ONCE, get};

#[tokio::test]
async fn a_download_holds_its_place_in_the_bulkhead_until_it_ends_or_is_dropped() {
    let bulkhead = Bulkhead::new(1);
    let retry = Retry::new(AT_ONCE).bulkhead(bulkhead.clone());
    let server = serve([file().cut_at(40)]).await;

    let first = get(&server).send_resumable(&retry).await.unwrap();
    let refusal = get(&server).send_resumable(&retry).await.unwrap_err();
    assert_eq!(refusal.to_string(), "the download failed: the bulkhead is full (no attempt ran)");
    assert_eq!(first.bytes().await.unwrap(), contents());

    drop(get(&server).send_resumable(&retry).await.unwrap());
    assert_eq!(bulkhead.in_use(), 0);
}

#[tokio::test]
async fn cuts_after_progress_neither_open_a_breaker_nor_empty_a_budget() {
    let breaker = CircuitBreaker::consecutive(2, secs(60));
    let retry = Retry::new(AT_ONCE).breaker(breaker.clone()).budget(Budget::new(1, 0.0));
    let server = serve([file().cut_at(5)]).await;
    let response = get(&server).send_resumable(retry).await.unwrap();
    assert_eq!(response.bytes().await.unwrap(), contents());
    assert_eq!(breaker.state(), BreakerState::Closed);
}

#[tokio::test]
async fn a_body_that_never_comes_opens_the_breaker() {
    let breaker = CircuitBreaker::consecutive(1, secs(60));
    let server = serve([file().cut_at(0)]).await;
    let response = get(&server).send_resumable(Retry::new(AT_ONCE).breaker(breaker.clone())).await;
    response.unwrap().bytes().await.unwrap_err();
    assert_eq!(breaker.state(), BreakerState::Open);
}

#[tokio::test]
async fn a_probe_closes_the_breaker_when_its_response_begins() {
    let cool_down = Duration::from_millis(20);
    let breaker = CircuitBreaker::consecutive(1, cool_down);
    let retry = Retry::new(AT_ONCE).breaker(breaker.clone());
    let down = Server::replying([Reply::status(503, &[])]).await.unwrap();
    get(&down).send_resumable(&retry).await.unwrap_err();
    assert_ne!(breaker.state(), BreakerState::Closed);
    tokio::time::sleep(3 * cool_down).await;

    let server = serve([file().cut_at(40)]).await;
    let probe = get(&server).send_resumable(&retry).await.unwrap();
    assert_eq!(breaker.state(), BreakerState::Closed);
    assert_eq!(probe.bytes().await.unwrap(), contents());
}

#[tokio::test]
async fn a_response_that_is_dropped_unread_counts_as_a_success() {
    let breaker = CircuitBreaker::consecutive(2, secs(60));
    let retry = Retry::new(AT_ONCE.max_attempts(1)).breaker(breaker.clone());
    let down = Reply::status(503, &[]);
    let server = Server::replying([down.clone(), Reply::ok("unread"), down]).await.unwrap();
    for is_up in [false, true, false] {
        assert_eq!(get(&server).send_resumable(&retry).await.is_ok(), is_up);
    }
    assert_eq!(breaker.state(), BreakerState::Closed);
}

#[tokio::test]
async fn one_downloads_429_holds_back_the_next() {
    let retry = Retry::new(AT_ONCE.max_attempts(1)).pacer(Pacer::new());
    let limited = Reply::status(429, &[("retry-after", "30")]);
    let server = Server::replying([limited, Reply::ok("here")]).await.unwrap();
    let time = VirtualTime::new();
    time.run_async(get(&server).send_resumable(&retry)).await.unwrap_err();
    time.run_async(get(&server).send_resumable(&retry)).await.unwrap();
    assert_eq!(time.elapsed(), Duration::from_secs(30));
}

#[tokio::test]
async fn a_quota_that_any_reply_says_is_spent_holds_back_the_next_download() {
    for status in [200, 404] {
        let retry = Retry::new(AT_ONCE).pacer(Pacer::new());
        let spent = [("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "30")];
        let server =
            Server::replying([Reply::status(status, &spent), Reply::ok("")]).await.unwrap();
        let time = VirtualTime::new();
        _ = time.run_async(get(&server).send_resumable(&retry)).await;
        assert!(time.elapsed().is_zero());
        time.run_async(get(&server).send_resumable(&retry)).await.unwrap();
        assert!(time.elapsed() >= secs(30), "{status}");
    }
}
