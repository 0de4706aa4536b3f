//! A `Retry` as the middleware's settings.

use retry_runtime::http::HttpRetry;
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{Backoff, Budget, Bulkhead, CircuitBreaker, Policy, Retry, StopReason};
use retry_tests::script::{millis, secs};
use tokio::sync::mpsc;

use crate::BoxError;
use crate::client::kinds;
use crate::server::{Act, Server, status};

fn attempts(count: u32) -> Retry {
    Retry::new(Policy::new().max_attempts(count).backoff(Backoff::None))
}

fn with_causes(error: BoxError) -> String {
    format!("{:#}", anyhow::Error::from_boxed(error))
}

#[tokio::test]
async fn its_breaker_and_budget_are_patterns_for_each_hosts() {
    for kind in kinds() {
        let breaker = CircuitBreaker::consecutive(2, secs(3600));
        let client =
            kind.with(HttpRetry::new(attempts(3).breaker(breaker).budget(Budget::new(2, 0.0))));
        for dead in &[(); 2].map(|()| Server::running(&[status(503)])) {
            assert_eq!(client.get(&dead.url()).await.unwrap(), "503 2");
            assert_eq!(client.get(&dead.url()).await.unwrap(), "503 3");
            let refusal = client.get(&dead.url()).await.unwrap_err();
            assert_eq!(refusal.to_string(), "the circuit breaker is open (no attempt ran)");
        }
    }
}

#[tokio::test]
async fn a_full_bulkhead_refuses_only_its_own_hosts_requests() {
    for kind in kinds() {
        let once = || attempts(1);
        for retry in [
            HttpRetry::new(once().bulkhead(Bulkhead::new(1))),
            HttpRetry::new(once()).bulkhead(Bulkhead::new(1)),
        ] {
            let (slow, other) = (Server::running(&[Act::Hang]), Server::running(&[status(200)]));
            let (client, url) = (kind.with(retry), slow.url());
            let others = async { (client.post(&url).await, client.get(&other.url()).await) };
            tokio::select! {
                biased;
                outcome = client.get(&url) => panic!("it did not hang: {outcome:?}"),
                (refused, answered) = others => {
                    assert_eq!(refused.unwrap_err().to_string(), "the bulkhead is full (no attempt ran)");
                    assert_eq!(answered.unwrap(), "200 0");
                }
            }
        }
    }
}

#[tokio::test]
async fn its_total_timeout_shows_the_last_failure_and_nothing_of_the_url() {
    for kind in kinds() {
        let client = kind.with(HttpRetry::new(attempts(9).total_timeout(millis(500))));
        for (first, shown) in [
            (status(503), "HTTP status 503 Service Unavailable"),
            (Act::Break, "connection lost: "),
        ] {
            let server = Server::running(&[first, Act::Hang]);
            let text = with_causes(client.get(&(server.url() + "secret")).await.unwrap_err());
            assert!(
                text.starts_with(&format!(
                    "the call timed out (at least one attempt ran): {shown}"
                )),
                "{text}"
            );
            assert!(!text.contains("secret") && server.count() == 2, "{text}");
        }
    }
}

#[tokio::test]
async fn the_middlewares_own_settings_override_it() {
    for kind in kinds() {
        let retry = attempts(3).attempt_timeout(millis(0)).budget(Budget::new(1, 0.0));
        let client =
            kind.with(HttpRetry::new(retry).attempt_timeout(secs(60)).budget(Budget::new(9, 0.0)));
        assert_eq!(client.get(&Server::running(&[status(503)]).url()).await.unwrap(), "503 2");
    }
}

#[tokio::test]
async fn a_reload_reaches_a_live_client_and_keeps_the_state_of_an_unchanged_guard() {
    let guarded = |count, failures| {
        attempts(count).breaker(CircuitBreaker::consecutive(failures, secs(3600)))
    };
    for kind in kinds() {
        let (retry, server) = (guarded(1, 2), Server::running(&[status(503)]));
        let (client, url) = (kind.with(HttpRetry::new(retry.clone()).name("live")), server.url());
        assert_eq!(client.get(&url).await.unwrap(), "503 0");
        retry.reload(guarded(3, 2));
        assert_eq!(client.get(&url).await.unwrap(), "503 3");
        retry.reload(guarded(2, 2));
        client.get(&url).await.unwrap_err();
        retry.reload(guarded(2, 5));
        assert_eq!(client.get(&url).await.unwrap(), "503 5");
    }
}

#[tokio::test]
async fn stop_ends_a_wait_at_once_and_a_later_request_is_sent_once() {
    for kind in kinds() {
        let retry = Retry::new(Policy::new().backoff(Backoff::Fixed).base_delay(secs(3600)));
        let (retried, mut hooks) = mpsc::unbounded_channel();
        let gave_up = retried.clone();
        let client = kind.with(
            HttpRetry::new(retry.clone())
                .on_retry(move |_, _| retried.send(None).unwrap())
                .on_give_up(move |_, attempt| gave_up.send(attempt.stop_reason()).unwrap()),
        );
        let server = Server::running(&[Act::Endless(503), status(503)]);
        let url = server.url();
        let (outcome, ()) = tokio::join!(client.get(&url), async {
            hooks.recv().await;
            retry.stop();
        });
        assert_eq!(
            with_causes(outcome.unwrap_err()),
            "retrying was stopped (at least one attempt ran): HTTP status 503 Service Unavailable"
        );
        assert_eq!(hooks.try_recv(), Ok(Some(StopReason::Stopped)));
        assert_eq!(client.get(&url).await.unwrap(), "503 1");
    }
}

#[test]
fn its_name_and_quiet_shape_the_events() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    for kind in kinds() {
        let (_, logs) = retry_tests::logs::Logs::capture(|| {
            runtime.block_on(VirtualTime::new().run_async(async {
                let client = kind.with(HttpRetry::new(attempts(2).name("search").quiet()));
                client.get(&Server::running(&[status(503)]).url()).await
            }))
        });
        let events = logs.matching("name=\"search\"");
        assert!(events.len() == 2 && events.iter().all(|it| it.starts_with("DEBUG")), "{events:?}");
    }
}
