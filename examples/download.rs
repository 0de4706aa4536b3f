//! A download that resumes with `Range`, and starts over if the file has changed.
//!
//!     cargo run --example download --features http

use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::{CONTENT_RANGE, ETAG, IF_RANGE, RANGE};
use retry_runtime::http::ResponseExt;
use retry_runtime::{TransientError, retrying};
use retry_tests::http_server::{Reply, Server};

/// Three attempts in a row that get no further end it. Any number that do get further do not.
async fn download(client: &reqwest::Client, url: &str) -> anyhow::Result<Vec<u8>> {
    let (mut bytes, mut etag, mut furthest) = (Vec::new(), None, 0);
    retrying!(on = TransientError, attempt = attempt, async || -> anyhow::Result<()> {
        let mut request = client.get(url);
        if let Some(etag) = &etag {
            // `If-Range` asks for the whole file instead, if it is no longer the same one.
            request =
                request.header(RANGE, format!("bytes={}-", bytes.len())).header(IF_RANGE, etag);
        }
        let mut response = request.send().await?.check_status()?;
        let headers = response.headers();
        if response.status() == StatusCode::PARTIAL_CONTENT {
            let range = headers.get(CONTENT_RANGE).map_or(Ok(""), |range| range.to_str())?;
            anyhow::ensure!(range.starts_with(&format!("bytes {}-", bytes.len())), "wrong range");
        } else {
            bytes.clear();
            // A weak tag does not promise the same bytes.
            etag = headers.get(ETAG).filter(|tag| !tag.as_bytes().starts_with(b"W/")).cloned();
        }
        while let Some(chunk) = response.chunk().await? {
            bytes.extend_from_slice(&chunk);
            // Fetching the same bytes again is no progress, and could go on for ever.
            if bytes.len() > furthest {
                furthest = bytes.len();
                attempt.progressed();
            }
        }
        Ok(())
    })
    .await?;
    Ok(bytes)
}

/// The `Range` and `If-Range` of each request.
fn ranges(server: &Server) -> Vec<String> {
    let text = |value: &reqwest::header::HeaderValue| {
        String::from_utf8_lossy(value.as_bytes()).into_owned()
    };
    (server.received().iter())
        .map(|request| [RANGE, IF_RANGE].map(|name| request.headers().get(name).map(text)))
        .map(|headers| headers.into_iter().flatten().collect::<Vec<_>>().join(" "))
        .collect()
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    tracing_subscriber::fmt().without_time().init();
    let client =
        reqwest::Client::builder().read_timeout(Duration::from_secs(10)).no_proxy().build()?;

    // Each reply but the last is cut short, and the file is replaced before the third.
    let server = Server::replying([
        "HTTP/1.1 200 OK\r\netag: \"1\"\r\ncontent-length: 12\r\n\r\nold",
        "HTTP/1.1 206 Partial Content\r\ncontent-range: bytes 3-11/12\r\ncontent-length: 9\r\n\r\n c",
        "HTTP/1.1 200 OK\r\netag: \"2\"\r\ncontent-length: 12\r\n\r\nnew ",
        "HTTP/1.1 206 Partial Content\r\ncontent-range: bytes 4-11/12\r\ncontent-length: 8\r\n\r\ncont",
        "HTTP/1.1 206 Partial Content\r\ncontent-range: bytes 8-11/12\r\ncontent-length: 4\r\n\r\nents",
    ].map(Reply::CloseAfter))
    .await?;
    let text = String::from_utf8(download(&client, &server.url).await?)?;
    println!("=> {text:?}, after asking for {:#?}", ranges(&server));
    assert_eq!(text, "new contents");
    assert_eq!(
        ranges(&server),
        ["", r#"bytes=3- "1""#, r#"bytes=5- "1""#, r#"bytes=4- "2""#, r#"bytes=8- "2""#]
    );

    // With no ETag it cannot resume, and this server always breaks off at the same place.
    let cut_short = Reply::CloseAfter("HTTP/1.1 200 OK\r\ncontent-length: 12\r\n\r\nold");
    let server = Server::replying([cut_short]).await?;
    println!("=> {}", download(&client, &server.url).await.unwrap_err());
    assert_eq!(ranges(&server), [""; 3]);
    Ok(())
}
