//! A download that resumes where it broke, and starts over if the file has changed.
//!
//!     cargo run --example download --features http

use std::time::Duration;

use reqwest::header::{IF_RANGE, RANGE};
use retry_runtime::http::RequestExt;
use retry_runtime::{Policy, Retry, TransientError, retry};
use retry_tests::http_server::{Reply, Server};

/// Three attempts in a row that get no further end a download. Ten seconds of silence end an attempt.
static DOWNLOADS: Retry = Retry::new(Policy::new()).attempt_timeout(Duration::from_secs(10));

/// Bytes that were handed over cannot be taken back, so a file that changes needs a fresh start.
#[retry(on = TransientError, max_attempts = 2)]
async fn download(client: &reqwest::Client, url: &str) -> anyhow::Result<String> {
    Ok(client.get(url).send_resumable(&DOWNLOADS).await?.text().await?)
}

/// The `Range` and `If-Range` of each request.
fn ranges(server: &Server) -> Vec<String> {
    (server.received().iter())
        .map(|request| [RANGE, IF_RANGE].map(|name| request.headers().get(name)?.to_str().ok()))
        .map(|headers| headers.into_iter().flatten().collect::<Vec<_>>().join(" "))
        .collect()
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    tracing_subscriber::fmt().without_time().init();
    let client = reqwest::Client::builder().no_proxy().build()?;

    // Two replies are cut short, the file is replaced between them, and a range stops early.
    let server = Server::replying([
        "HTTP/1.1 200 OK\r\netag: \"1\"\r\ncontent-length: 12\r\n\r\nold",
        "HTTP/1.1 200 OK\r\netag: \"2\"\r\ncontent-length: 12\r\nconnection: close\r\n\r\nnew contents",
        "HTTP/1.1 200 OK\r\netag: \"2\"\r\ncontent-length: 12\r\n\r\nnew ",
        "HTTP/1.1 206 Partial Content\r\netag: \"2\"\r\ncontent-range: bytes 4-7/12\r\n\r\ncont",
        "HTTP/1.1 206 Partial Content\r\netag: \"2\"\r\ncontent-range: bytes 8-11/12\r\n\r\nents",
    ].map(Reply::CloseAfter))
    .await?;
    let text = download(&client, &server.url).await?;
    println!("=> {text:?}, after asking for {:#?}", ranges(&server));
    assert_eq!(text, "new contents");
    assert_eq!(
        ranges(&server),
        ["", r#"bytes=3-11 "1""#, "", r#"bytes=4-11 "2""#, r#"bytes=8-11 "2""#]
    );

    // This server knows no ranges, and always breaks off at the same place.
    let cut_short = Reply::CloseAfter("HTTP/1.1 200 OK\r\ncontent-length: 12\r\n\r\nold");
    let server = Server::replying([cut_short]).await?;
    let response = client.get(&server.url).send_resumable(&DOWNLOADS).await?;
    println!("=> {:#}", anyhow::Error::from(response.text().await.unwrap_err()));
    assert_eq!(ranges(&server), [""; 3]);
    Ok(())
}
