//! Every request of a reqwest client retried by one middleware.
//!
//!     cargo run --example middleware --features middleware

use std::time::Duration;

use retry_runtime::Policy;
use retry_runtime::http::{HttpRetry, WriteClient};
use retry_tests::http_server::{Reply, Server};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    tracing_subscriber::fmt().without_time().init();
    // Without the keep-alive, every retry would reuse an HTTP/2 connection that has gone silent.
    let client = reqwest::Client::builder()
        .timeout(Duration::from_secs(10))
        .http2_keep_alive_interval(Duration::from_secs(5))
        .http2_keep_alive_timeout(Duration::from_secs(5))
        .no_proxy();
    // With `for_client`, a `POST` with no key is retried too if it was refused or got a 429.
    let client = WriteClient::new(client)?;
    let retry = HttpRetry::new(Policy::new().max_attempts(5)).for_client(&client);
    let client = reqwest_middleware::ClientBuilder::new(client.into_inner()).with(retry).build();

    // A 503 may come after the work was done, so only the first and the last are sent again.
    for (method, key) in [("GET", None), ("POST", None), ("POST", Some("order-17"))] {
        let server = Server::replying([Reply::status(503, &[]), Reply::ok("done")]).await?;
        let mut request = client.request(method.parse()?, &server.url);
        if let Some(key) = key {
            request = request.header("idempotency-key", key);
        }
        let (status, received) = (request.send().await?.status(), server.received().len());
        println!("=> {method} with the key {key:?}: {status}, from request {received}");
    }
    Ok(())
}
