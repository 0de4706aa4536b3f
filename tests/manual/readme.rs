//! The README's function, against a real server and on tokio's real timer.

use std::time::{Duration, Instant};

use retry_runtime::{TransientError, http::ResponseExt, retry};
use retry_tests::http_server::{Reply, Server};

#[retry(max_attempts = 5, backoff = "full_jitter", on = TransientError)]
async fn fetch(client: &reqwest::Client, url: &str) -> anyhow::Result<String> {
    Ok(client.get(url).send().await?.check_status()?.text().await?)
}

#[tokio::test]
async fn it_retries_what_may_pass_and_returns_a_404_at_once() -> anyhow::Result<()> {
    crate::assert_holds_example(include_str!("readme.rs"), include_str!("../../README.md"));
    let server = Server::replying([
        Reply::status(503, &[]),
        Reply::status(429, &[("retry-after", "1")]),
        Reply::CloseAfter(""),
        Reply::ok("the report"),
        Reply::status(404, &[]),
    ])
    .await?;
    let client = reqwest::Client::builder().no_proxy().build()?;

    let started = Instant::now();
    assert_eq!(fetch(&client, &server.url).await?, "the report");
    assert!(started.elapsed() >= Duration::from_secs(1));
    assert!(fetch(&client, &server.url).await.is_err());
    assert_eq!(server.received().len(), 5);
    Ok(())
}
