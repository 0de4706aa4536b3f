//! One dead host beside a healthy one.

use retry_runtime::http::{HttpRetry, ResponseExt};
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{BreakerState, Budget, CircuitBreaker, Pacer, PerKey, TransientError, retry};
use retry_tests::script::secs;

use crate::at_once;
use crate::client::{Client, kinds};
use crate::server::{Server, status, with_header};

async fn get_times(times: usize, client: &Client, server: &Server, time: &VirtualTime) {
    for _ in 0..times {
        drop(time.run_async(client.get(&server.url())).await);
    }
}

#[tokio::test]
async fn with_no_budget_every_request_gets_its_attempts_and_its_waits() {
    for kind in kinds() {
        let script = vec![[with_header(503, "retry-after", "1"), status(200)]; 40].concat();
        let (server, client) = (Server::running(&script), kind.with(HttpRetry::default()));
        let time = VirtualTime::new();
        for _ in 0..40 {
            assert!(time.run_async(client.get(&server.url())).await.unwrap().starts_with("200"));
        }
        assert_eq!(time.waits().iter().filter(|wait| **wait >= secs(1)).count(), 40);

        let dead = Server::running(&[status(503)]);
        get_times(20, &client, &dead, &time).await;
        assert_eq!(dead.count(), 60);
    }
}

#[tokio::test]
async fn each_host_has_a_budget_of_its_own() {
    for kind in kinds() {
        let (dead, flaky) =
            (Server::running(&[status(503)]), Server::running(&[status(503), status(200)]));
        let (client, time) = (kind.with(at_once().budget(Budget::standard())), VirtualTime::new());
        get_times(20, &client, &dead, &time).await;
        assert_eq!(dead.count(), 20 + 10);
        assert_eq!(time.run_async(client.get(&flaky.url())).await.unwrap(), "200 1");
    }
}

#[tokio::test]
async fn answers_earn_retries_back() {
    for kind in kinds() {
        let script =
            [vec![status(503); 15], vec![status(200); 5], vec![status(404); 5], vec![status(503)]];
        let (server, client) =
            (Server::running(&script.concat()), kind.with(at_once().budget(Budget::standard())));
        get_times(5 + 10 + 1, &client, &server, &VirtualTime::new()).await;
        assert_eq!(server.count(), 15 + 10 + 2);
    }
}

#[tokio::test]
async fn each_host_has_a_breaker_of_its_own() {
    for kind in kinds() {
        let (dead, healthy) = (Server::running(&[status(503)]), Server::running(&[status(404)]));
        let client = kind.with(at_once().breaker(CircuitBreaker::consecutive(2, secs(3600))));
        for _ in 0..2 {
            client.get(&dead.url()).await.unwrap();
        }
        let refusal = client.get(&dead.url()).await.unwrap_err();
        assert_eq!(refusal.to_string(), "the circuit breaker is open (no attempt ran)");
        get_times(5, &client, &healthy, &VirtualTime::new()).await;
        assert_eq!((dead.count(), healthy.count()), (6, 5));
    }
}

#[tokio::test]
async fn a_per_key_shows_the_guards_and_bounds_them() {
    for kind in kinds() {
        let budgets = PerKey::new(|| Budget::new(5, 0.5)).max_keys(8);
        let client = kind.with(at_once().budget(budgets.clone()));
        let (server, time) =
            (Server::running(&[status(503), status(503), status(200)]), VirtualTime::new());
        let available = || time.run(|| budgets.get(server.port.address().to_string()).available());
        for left in [3, 4] {
            get_times(1, &client, &server, &time).await;
            assert_eq!(available(), left);
        }
        for other in (0..20).map(|_| Server::stopped(&[])).collect::<Vec<_>>() {
            get_times(1, &client, &other, &time).await;
        }
        assert!((2..=8).contains(&budgets.key_count()));
    }
}

#[tokio::test]
async fn the_attribute_takes_a_breaker_for_each_host() {
    static BREAKERS: PerKey<CircuitBreaker> =
        PerKey::new(|| CircuitBreaker::consecutive(1, secs(3600)));

    #[retry(on = TransientError, breaker = BREAKERS.get(host), backoff = "none")]
    async fn ping(client: &reqwest::Client, host: &str) -> anyhow::Result<()> {
        client.get(host).send().await?.check_status()?;
        Ok(())
    }

    let (dead, healthy) = (Server::running(&[status(503)]), Server::running(&[status(200)]));
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    for _ in 0..5 {
        ping(&client, &dead.url()).await.unwrap_err();
        ping(&client, &healthy.url()).await.unwrap();
    }
    assert_eq!((dead.count(), healthy.count()), (3, 5));
    assert_eq!(BREAKERS.get(dead.url()).state(), BreakerState::Open);
}

#[tokio::test]
async fn one_requests_429_slows_the_others_to_its_host_alone() {
    let once = || retry_runtime::Retry::new(retry_runtime::Policy::new().max_attempts(1));
    for kind in kinds() {
        for retry in
            [HttpRetry::new(once().pacer(Pacer::new())), HttpRetry::new(once()).pacer(Pacer::new())]
        {
            let limited = Server::running(&[with_header(429, "retry-after", "30"), status(200)]);
            let (other, client) = (Server::running(&[status(200)]), kind.with(retry));
            let time = VirtualTime::new();
            get_times(1, &client, &limited, &time).await;
            get_times(3, &client, &other, &time).await;
            assert_eq!(time.elapsed(), secs(0));
            get_times(1, &client, &limited, &time).await;
            assert_eq!((time.elapsed(), limited.count(), other.count()), (secs(30), 2, 3));
        }
    }
}

#[tokio::test]
async fn a_spent_quota_fails_later_requests_unsent() {
    for kind in kinds() {
        let server = Server::running(&[with_header(429, "retry-after", "3600")]);
        let client = kind.with(HttpRetry::default().pacer(Pacer::new()));
        assert!(client.get(&server.url()).await.unwrap().starts_with("429"));
        let error = client.get(&server.url()).await.unwrap_err();
        assert!(error.to_string().contains("max_retry_after"), "{error:?}");
        assert_eq!(server.count(), 1);
    }
}

#[tokio::test]
async fn a_quota_that_any_reply_says_is_spent_holds_back_that_host_alone() {
    for (kind, code) in kinds().flat_map(|kind| [(kind, 200), (kind, 404)]) {
        let spent = vec![("x-ratelimit-remaining", "0".into()), ("x-ratelimit-reset", "30".into())];
        let limited = Server::running(&[crate::server::Act::Answer(code, spent), status(200)]);
        let other = Server::running(&[status(200)]);
        let client = kind.with(at_once().pacer(retry_runtime::Pacer::new()));
        let time = VirtualTime::new();
        for (server, has_waited) in [(&limited, false), (&other, false), (&limited, true)] {
            time.run_async(client.get(&server.url())).await.unwrap();
            assert_eq!(time.elapsed() >= secs(30), has_waited, "{code}");
        }
    }
}
