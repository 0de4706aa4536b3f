//! Against nginx's `limit_req`, on the real clock. Run them under `.ci/with-nginx`.

use futures::{StreamExt, stream};
use reqwest::Client;
use retry_runtime::http::{ResponseExt, StatusError};
use retry_runtime::{BreakerState, CircuitBreaker, Verdict};

use super::*;

fn url(status: u16, key: &str) -> String {
    let nginx = std::env::var("RETRY_TEST_NGINX_LIMITS_URL").expect("run under .ci/with-nginx");
    format!("{nginx}/{status}?key={key}")
}

fn client() -> Client {
    Client::builder().no_proxy().timeout(secs(30)).build().unwrap()
}

async fn get(client: &Client, url: &str) -> anyhow::Result<()> {
    client.get(url).send().await?.check_status()?.bytes().await?;
    Ok(())
}

/// Of 300 jobs, 100 at a time.
async fn failed_jobs(job: impl AsyncFn() -> anyhow::Result<()>) -> usize {
    let results = stream::iter(0..300).map(|_| job()).buffer_unordered(100);
    results.filter(|result| std::future::ready(result.is_err())).count().await
}

#[tokio::test]
#[ignore = "needs nginx"]
async fn a_bulk_job_loses_nothing() {
    #[retry(max_attempts = 5, on = TransientError, pacer)]
    async fn job(client: &Client, url: &str) -> anyhow::Result<()> {
        get(client, url).await
    }
    let (client, url) = (client(), url(429, "bulk"));
    assert_eq!(failed_jobs(|| job(&client, &url)).await, 0);
}

#[tokio::test]
#[ignore = "needs nginx"]
async fn nor_under_bare_503s_that_are_classified_as_throttles() {
    fn is_busy(error: &anyhow::Error) -> Verdict {
        let is_503 = StatusError::find(error.as_ref()).is_some_and(|it| it.status() == 503);
        if is_503 { Verdict::throttled() } else { Verdict::unknown() }
    }
    #[retry(max_attempts = 5, on = TransientError, pacer, classify = is_busy)]
    async fn job(client: &Client, url: &str) -> anyhow::Result<()> {
        get(client, url).await
    }
    let (client, url) = (client(), url(503, "bare"));
    assert_eq!(failed_jobs(|| job(&client, &url)).await, 0);
}

#[tokio::test]
#[ignore = "needs nginx"]
async fn an_overloaded_service_sheds_calls_unsent_and_its_breaker_stays_closed() {
    static BREAKER: CircuitBreaker = CircuitBreaker::consecutive(20, secs(60));

    #[retry(max_attempts = 5, on = TransientError, total_timeout = "3s", pacer, breaker = BREAKER)]
    async fn call(client: &Client, url: &str) -> anyhow::Result<()> {
        get(client, url).await
    }
    let (client, url) = (client(), url(429, "service"));
    // Three times the limit, for eight seconds.
    let results = join_all((0..1200).map(async |number| {
        sleep(secs(1) * number / 150).await;
        call(&client, &url).await
    }));
    let results = results.await;
    let unsent = RetryError::timed_out(false);
    let is_unsent = |error: &anyhow::Error| error.downcast_ref() == Some(&unsent);
    assert!(results.iter().any(|result| result.as_ref().is_err_and(is_unsent)));
    assert!(results[900..].iter().any(Result::is_ok), "it has stopped serving");
    assert_eq!(BREAKER.state(), BreakerState::Closed);
}
