//! An HTTP client that retries what is transient, and waits as long as `Retry-After` asks.
//!
//!     cargo run --example http_client --features http

use retry_runtime::http::ResponseExt;
use retry_runtime::{TransientError, retry};
use retry_tests::http_server::{Reply, Server};

#[retry(max_attempts = 5, backoff = "full_jitter", on = TransientError)]
async fn fetch(client: &reqwest::Client, url: &str) -> anyhow::Result<String> {
    Ok(client.get(url).send().await?.check_status()?.text().await?)
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    tracing_subscriber::fmt().without_time().init();
    let server = Server::replying([
        Reply::status(503, &[]),
        Reply::status(429, &[("retry-after", "1")]),
        Reply::CloseAfter(""),
        Reply::ok("the report"),
        Reply::status(404, &[]),
    ])
    .await?;
    // reqwest's async client has no timeout unless it is given one.
    let client = reqwest::Client::builder()
        .timeout(std::time::Duration::from_secs(10))
        .no_proxy()
        .build()?;

    println!("=> {}", fetch(&client, &server.url).await?);
    println!("=> {}", fetch(&client, &server.url).await.unwrap_err());
    println!("the server received {} requests", server.received().len());
    Ok(())
}
