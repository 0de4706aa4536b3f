//! Whole calls through reqwest. The verdict on each fault is in `http_matrix`.

use retry_runtime::http::{ResponseExt, WriteClient};
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{NotApplied, TransientError, retry};
use retry_tests::http_server::{Reply, Server};
use retry_tests::script::{secs, timed};

pub const HALF_A_BODY: &str = "HTTP/1.1 200 OK\r\ncontent-length: 10\r\n\r\n[1, 2";

pub fn client() -> WriteClient {
    WriteClient::new(reqwest::Client::builder().no_proxy()).unwrap()
}

#[tokio::test]
async fn under_not_applied_a_post_whose_reply_is_lost_is_received_once() {
    #[retry(max_attempts = 5, on = NotApplied)]
    async fn charge(client: &reqwest::Client, url: &str) -> reqwest::Result<reqwest::Response> {
        client.post(url).body("charge 10").send().await?.error_for_status()
    }
    let server =
        Server::replying([Reply::CloseAfter(""), Reply::ok("charged twice")]).await.unwrap();
    assert!(VirtualTime::new().run_async(charge(&client(), &server.url)).await.is_err());
    assert_eq!(
        server.received().iter().map(hyper::Request::body).collect::<Vec<_>>(),
        ["charge 10"]
    );
}

#[tokio::test]
async fn the_server_sees_one_call_id_for_each_call() {
    #[retry(attempt = attempt, on = TransientError)]
    async fn charge(client: &reqwest::Client, url: &str) -> anyhow::Result<reqwest::Response> {
        Ok(client
            .post(url)
            .header("idempotency-key", attempt.call_id().to_string())
            .send()
            .await?
            .check_status()?)
    }
    let server = Server::replying([Reply::CloseAfter(""), Reply::status(503, &[]), Reply::ok("")])
        .await
        .unwrap();
    for _ in 0..2 {
        VirtualTime::new().run_async(charge(&client(), &server.url)).await.unwrap();
    }
    let keys: Vec<_> = server
        .received()
        .iter()
        .map(|request| request.headers()["idempotency-key"].clone())
        .collect();
    assert!(matches!(&keys[..], [a, b, c, next] if a == b && b == c && c != next), "{keys:?}");
}

#[tokio::test]
async fn the_blocking_client() {
    #[retry(max_attempts = 9, on = TransientError)]
    fn fetch(client: &reqwest::blocking::Client, url: &str) -> anyhow::Result<String> {
        Ok(client.get(url).send()?.check_status()?.text()?)
    }
    let replies = [
        Reply::status(429, &[("retry-after", "30")]),
        Reply::CloseAfter(""),
        Reply::CloseAfter(HALF_A_BODY),
        Reply::ok("done"),
        Reply::status(404, &[]),
    ];
    let server = Server::replying(replies).await.unwrap();
    let url = server.url.clone();
    let calls = tokio::task::spawn_blocking(move || {
        let client = reqwest::blocking::Client::builder().no_proxy().build().unwrap();
        timed(|| [fetch(&client, &url).unwrap(), fetch(&client, &url).unwrap_err().to_string()])
    });
    let (results, waits) = calls.await.unwrap();
    assert_eq!((results, server.received().len()), (["done".into(), "HTTP status 404".into()], 5));
    assert!(waits[0] >= secs(30));
}
