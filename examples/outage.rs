//! A server goes down and recovers under 300 concurrent callers. This prints the requests that it
//! receives each second with plain retries, with a budget, and with a breaker.
//!
//!     cargo run --example outage --features http

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use reqwest::Client;
use retry_runtime::http::ResponseExt;
use retry_runtime::{Budget, CircuitBreaker, TransientError, retry};
use retry_tests::http_server::{Reply, Server};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

const CALLERS: u32 = 300;
const SECONDS: u32 = 9;
const DOWN: Range<u64> = 2..6;

static BUDGET: Budget = Budget::new(10, 0.1);
static BREAKER: CircuitBreaker = CircuitBreaker::consecutive(5, Duration::from_secs(1));

async fn get(client: &Client, url: &str) -> anyhow::Result<String> {
    Ok(client.get(url).send().await?.check_status()?.text().await?)
}

#[retry(max_attempts = 5, on = TransientError)]
async fn plain(client: &Client, url: &str) -> anyhow::Result<String> {
    get(client, url).await
}

#[retry(max_attempts = 5, on = TransientError, budget = BUDGET)]
async fn with_budget(client: &Client, url: &str) -> anyhow::Result<String> {
    get(client, url).await
}

#[retry(max_attempts = 5, on = TransientError, breaker = BREAKER)]
async fn with_breaker(client: &Client, url: &str) -> anyhow::Result<String> {
    get(client, url).await
}

#[derive(Clone, Copy)]
enum Guard {
    None,
    Budget,
    Breaker,
}

/// Each caller starts one call a second, whether or not its last has ended.
async fn requests_each_second(guard: Guard) -> anyhow::Result<Vec<u32>> {
    let client = Client::builder().timeout(Duration::from_secs(5)).no_proxy().build()?;
    let counts: Arc<[AtomicU32]> = (0..SECONDS).map(|_| AtomicU32::new(0)).collect();
    let (start, seen) = (Instant::now(), Arc::clone(&counts));
    let server = Server::start(move |_, _| {
        let second = start.elapsed().as_secs();
        if let Some(count) = usize::try_from(second).ok().and_then(|second| seen.get(second)) {
            count.fetch_add(1, Relaxed);
        }
        if DOWN.contains(&second) { Reply::status(503, &[]) } else { Reply::ok("fine") }
    })
    .await?;

    let mut calls = JoinSet::new();
    for call in 0..CALLERS * SECONDS {
        sleep_until(start + Duration::from_secs(1) * call / CALLERS).await;
        let (client, url) = (client.clone(), server.url.clone());
        calls.spawn(async move {
            match guard {
                Guard::None => plain(&client, &url).await,
                Guard::Budget => with_budget(&client, &url).await,
                Guard::Breaker => with_breaker(&client, &url).await,
            }
        });
    }
    calls.join_all().await;
    Ok(counts.iter().map(|count| count.load(Relaxed)).collect())
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    println!("Three runs of {SECONDS} s, each with {CALLERS} new calls a second.\n");
    let plain = requests_each_second(Guard::None).await?;
    let budget = requests_each_second(Guard::Budget).await?;
    let breaker = requests_each_second(Guard::Breaker).await?;

    println!("second  server  plain  budget  breaker");
    for (second, ((plain, budget), breaker)) in (0..).zip(plain.iter().zip(budget).zip(breaker)) {
        let health = if DOWN.contains(&second) { "down" } else { "up" };
        println!("{second:>6}  {health:>6}  {plain:>5}  {budget:>6}  {breaker:>7}");
    }
    Ok(())
}
