//! Stalls, slow readers and shutdown.

use std::error::Error;
use std::time::Duration;

use retry_runtime::http::RequestExt;
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{Backoff, Policy, Retry, RetryError, Verdict};
use retry_tests::http_server::{Reply, Server};
use retry_tests::script::secs;
use tokio::time::{sleep, timeout};

use crate::file_server::Framing::Chunked;
use crate::file_server::{contents, file, serve};
use crate::{AT_ONCE, cause, get, sent};

const LIMIT: Duration = Duration::from_millis(500);
const HOUR: Duration = secs(3600);

#[tokio::test]
async fn attempt_timeout_catches_a_stalled_head_and_a_stalled_body() {
    let reply = |request: &_, earlier| match earlier {
        0 => file().stalled_at(40).reply(request),
        1 => Reply::StallAfter(""),
        _ => file().reply(request),
    };
    let server = Server::start(reply).await.unwrap();
    let response = get(&server).send_resumable(Retry::new(AT_ONCE).attempt_timeout(LIMIT)).await;
    assert_eq!(response.unwrap().bytes().await.unwrap(), contents());
    assert_eq!(sent(&server, "range"), ["", "bytes=40-99", "bytes=40-99"]);
}

#[tokio::test]
async fn a_body_that_stays_stalled_is_a_timeout() {
    let server = serve([file().stalled_at(0)]).await;
    let response = get(&server).send_resumable(Retry::new(AT_ONCE).attempt_timeout(LIMIT)).await;
    let error = response.unwrap().bytes().await.unwrap_err();
    assert!(error.is_timeout());
    assert_eq!(cause(&error).to_string(), "the download failed after 0 bytes: timed out");
    assert_eq!(server.received().len(), 3);
}

#[tokio::test]
async fn a_stall_that_the_client_catches_is_resumed() {
    let server = serve([file().stalled_at(40), file()]).await;
    assert_eq!(crate::read(get(&server).timeout(LIMIT)).await.unwrap(), contents());
}

/// The client reads one chunk ahead, so the reader soon has to wait for it.
#[tokio::test]
async fn attempt_timeout_does_not_count_the_readers_time() {
    let server = serve([file().framed(Chunked)]).await;
    let retry = Retry::new(AT_ONCE.max_attempts(1)).attempt_timeout(LIMIT);
    let mut response = get(&server).send_resumable(retry).await.unwrap();
    sleep(2 * LIMIT).await;
    let first = response.chunk().await.unwrap().unwrap();
    sleep(2 * LIMIT).await;
    assert_eq!([first, response.bytes().await.unwrap()].concat(), contents());
}

#[tokio::test]
async fn total_timeout_covers_the_body_whether_it_stalls_or_is_ready() {
    for (file, pause) in [(file().stalled_at(40), Duration::ZERO), (file(), LIMIT)] {
        let server = serve([file]).await;
        let response = get(&server).send_resumable(Retry::new(AT_ONCE).total_timeout(LIMIT)).await;
        sleep(pause).await;
        assert!(response.unwrap().bytes().await.unwrap_err().is_timeout());
        assert_eq!(server.received().len(), 1);
    }
}

#[tokio::test]
async fn progress_restarts_max_elapsed() {
    let policy = Policy::new().backoff(Backoff::Fixed).base_delay(HOUR).max_delay(HOUR);
    let server = serve([file().cut_at(10)]).await;
    let time = VirtualTime::new();
    let body = time.run_async(async {
        get(&server).send_resumable(policy.max_elapsed(2 * HOUR)).await.unwrap().bytes().await
    });
    assert_eq!(body.await.unwrap(), contents());
    assert_eq!(time.waits(), [HOUR; 9]);
}

#[tokio::test]
async fn stop_ends_the_wait_for_a_resume() {
    let retry = Retry::new(Policy::new().backoff(Backoff::Fixed).base_delay(HOUR).max_delay(HOUR));
    let server = serve([file().cut_at(40)]).await;
    let response = get(&server).send_resumable(&retry).await.unwrap();
    let reading = tokio::spawn(response.bytes());
    sleep(LIMIT).await;
    retry.stop();

    let error = timeout(20 * LIMIT, reading).await.unwrap().unwrap().unwrap_err();
    let stopped = cause(&error).source().unwrap();
    assert!(matches!(stopped.downcast_ref(), Some(RetryError::Stopped { .. })));
    assert!(stopped.source().unwrap().to_string().ends_with("40 bytes: connection lost"));
    assert!(Verdict::of(&error).is_permanent());
    assert_eq!(server.received().len(), 1);
}

#[tokio::test]
async fn a_read_that_is_cancelled_loses_nothing() {
    let server = serve([file().cut_at(7)]).await;
    let (mut response, mut bytes) = (get(&server).send_resumable(AT_ONCE).await.unwrap(), vec![]);
    loop {
        match futures::FutureExt::now_or_never(response.chunk()).map(Result::unwrap) {
            Some(Some(chunk)) => bytes.extend(chunk),
            Some(None) => break,
            None => tokio::task::yield_now().await,
        }
    }
    assert_eq!(bytes, contents());
}
