//! `send_resumable` against real servers on loopback, which cut, stall and change their files.
#![cfg(all(feature = "http-clients", feature = "virtual-time"))]

mod clients;
mod compression;
mod cuts;
mod faults;
mod file_server;
mod guards;
mod nginx;
mod ranges;
mod requests;
mod time_limits;
mod versions;

use std::error::Error;
use std::iter::successors;

use reqwest::{Client, RequestBuilder};
use retry_runtime::http::{DownloadError, RequestExt};
use retry_runtime::{Backoff, Policy};
use retry_tests::http_server::Server;

/// Three attempts, with no waits.
const AT_ONCE: Policy = Policy::new().backoff(Backoff::None);

/// It decompresses gzip. Its timeout keeps a test that goes wrong from hanging.
fn client() -> Client {
    Client::builder()
        .no_proxy()
        .read_timeout(std::time::Duration::from_secs(20))
        .tls_certs_only([])
        .build()
        .unwrap()
}

fn get(server: &Server) -> RequestBuilder {
    client().get(&server.url)
}

async fn read(request: RequestBuilder) -> reqwest::Result<Vec<u8>> {
    Ok(request.send_resumable(AT_ONCE).await.unwrap().bytes().await?.into())
}

/// What the reader was given before the download failed, and the text of that failure.
async fn read_until_error(request: RequestBuilder) -> (Vec<u8>, String) {
    let (mut response, mut bytes) = (request.send_resumable(AT_ONCE).await.unwrap(), Vec::new());
    loop {
        match response.chunk().await {
            Ok(chunk) => bytes.extend(chunk.expect("the body should fail")),
            Err(error) => return (bytes, cause(&error).to_string()),
        }
    }
}

fn cause(error: &reqwest::Error) -> &DownloadError {
    successors(error.source(), |error| (*error).source())
        .find_map(|error| error.downcast_ref())
        .unwrap()
}

/// That header of each request, or "" where it had none.
fn sent(server: &Server, name: &str) -> Vec<String> {
    (server.received().iter())
        .map(|request| request.headers().get(name).map_or("", |it| it.to_str().unwrap()).into())
        .collect()
}
