//! The program that a reader of docs/tutorial.md ends with.
//!
//!     cargo run --example tutorial --features http

#![allow(clippy::unit_arg, clippy::items_after_test_module)]
#![cfg_attr(not(test), expect(dead_code, reason = "only the tests place an order"))]

use std::io::{BufRead, BufReader, Write};
use std::sync::mpsc::{Receiver, channel};

use retry_runtime::{TransientError, http::ResponseExt, retry};

#[retry(max_attempts = 5, on = TransientError, attempt_timeout = "2s", total_timeout = "10s", budget)]
async fn fetch(client: &reqwest::Client, url: &str) -> anyhow::Result<String> {
    Ok(client.get(url).send().await?.check_status()?.text().await?)
}

#[tokio::main]
async fn main() {
    tracing_subscriber::fmt::init();
    let (url, _requests) = shop(&["503", "hang"]);
    match fetch(&reqwest::Client::new(), &url).await {
        Ok(menu) => println!("menu: {menu}"),
        Err(error) => println!("failed: {error:#}"),
    }
}

fn shop(replies: &'static [&str]) -> (String, Receiver<()>) {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (received, requests) = channel();
    std::thread::spawn(move || {
        for (n, mut stream) in listener.incoming().flatten().enumerate() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let _ = received.send(());
            let _ = match *replies.get(n).unwrap_or(&"200") {
                "hang" => Ok(std::mem::forget(stream)),
                code => write!(stream, "HTTP/1.1 {code} \r\nconnection: close\r\n\r\npizza"),
            };
        }
    });
    (url, requests)
}

use retry_runtime::{NotApplied, http::WriteClient};

#[retry_runtime::retry(on = NotApplied, attempt_timeout = "2s")]
async fn order(client: &WriteClient, url: &str) -> anyhow::Result<reqwest::Response> {
    Ok(client.send_write(client.post(url)).await?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use retry_runtime::test_util::{Fault, VirtualTime, sweep_async};
    use std::time::Duration;

    #[tokio::test]
    async fn fetch_waits_as_the_server_asks() {
        let ((url, _requests), time) = (shop(&[]), VirtualTime::new());
        time.inject("fetch", [Fault::Throttled(Duration::from_secs(5))]);
        let menu = time.run_async(fetch(&reqwest::Client::new(), &url)).await;
        assert_eq!(menu.unwrap(), "pizza");
        assert!(time.waits()[0] >= Duration::from_secs(5));
    }

    #[tokio::test]
    async fn no_fault_orders_twice() {
        sweep_async(async |time| {
            let (url, requests) = shop(&[]);
            let client = WriteClient::new(reqwest::Client::builder()).unwrap();
            let _ = time.run_async(order(&client, &url)).await;
            assert!(requests.try_iter().count() <= 1, "ordered twice");
        })
        .await;
    }
}

/// A doctest cannot run `#[test]` functions, so the tutorial's are run here.
#[test]
fn the_tutorial_shows_these_tests() {
    let (_, tests) = include_str!("../docs/tutorial.md").split_once("```rust,ignore").unwrap();
    let (tests, _) = tests.split_once("```").unwrap();
    assert!(include_str!("tutorial.rs").contains(tests));
}
