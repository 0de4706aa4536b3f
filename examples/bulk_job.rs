//! 200 jobs, 50 at a time, against a server that allows 25 requests a second and does not say so
//! beforehand. It runs them with plain retries, and then with a pacer.
//!
//!     cargo run --example bulk_job --features http

use std::sync::Mutex;
use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use reqwest::Client;
use retry_runtime::http::ResponseExt;
use retry_runtime::{TransientError, retry};
use retry_tests::http_server::{Reply, Server};
use retry_tests::rate_limit::{Counting, Limit, Limiter};

const JOBS: usize = 200;
const WORKERS: usize = 50;
const LIMIT: Limit =
    Limit { counting: Counting::FixedWindow, calls: 25, period: Duration::from_secs(1) };

async fn fetch(client: &Client, url: &str) -> anyhow::Result<String> {
    Ok(client.get(url).send().await?.check_status()?.text().await?)
}

#[retry(max_attempts = 5, on = TransientError)]
async fn plain(client: &Client, url: &str) -> anyhow::Result<String> {
    fetch(client, url).await
}

#[retry(max_attempts = 5, on = TransientError, pacer)]
async fn paced(client: &Client, url: &str) -> anyhow::Result<String> {
    fetch(client, url).await
}

async fn run(
    label: &str,
    job: impl AsyncFn(&Client, &str) -> anyhow::Result<String>,
) -> anyhow::Result<()> {
    let client = Client::builder().timeout(Duration::from_secs(5)).no_proxy().build()?;
    let (start, limiter) = (Instant::now(), Mutex::new(Limiter::new(LIMIT)));
    let server = Server::start(move |_, _| {
        match limiter.lock().expect("the limiter does not panic").admit(start.elapsed()) {
            Ok(()) => Reply::ok("done"),
            Err(_) => Reply::status(429, &[]),
        }
    })
    .await?;

    let jobs = stream::iter(0..JOBS).map(|_| job(&client, &server.url));
    let results: Vec<_> = jobs.buffer_unordered(WORKERS).collect().await;

    let done = results.iter().filter(|result| result.is_ok()).count();
    let (refused, seconds) = (server.received().len() - done, start.elapsed().as_secs_f64());
    println!("{label:<8}  {done:>9}  {:>6}  {refused:>16}  {seconds:>7.1}", JOBS - done);
    Ok(())
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    println!("{JOBS} jobs under a limit of {} a second.\n", LIMIT.rate());
    println!("          jobs done  failed  requests refused  seconds");
    run("no pacer", plain).await?;
    run("pacer", paced).await
}
