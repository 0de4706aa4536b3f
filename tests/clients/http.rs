use std::time::Duration;

use retry_runtime::http::ResponseExt;
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{NotApplied, TransientError, retry};
use retry_tests::http_server::{Reply, Server};
use retry_tests::script::{millis, refusing_address, secs, timed};

use crate::tries::{Class, class_of};

const HALF_A_BODY: &str = "HTTP/1.1 200 OK\r\ncontent-length: 10\r\n\r\n[1, 2";
const HALF_A_CHUNK: &str = "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\na\r\n[1, 2";

pub fn client() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().build().unwrap()
}

/// The class of a reply, checked against the requests that the server received.
async fn class_of_reply(reply: Reply, timeout: Option<Duration>) -> Class {
    let (server, client) = (Server::replying([reply]).await.unwrap(), client());
    let class = class_of(async || {
        let mut request = client.get(&server.url).build()?;
        *request.timeout_mut() = timeout;
        Ok(client.execute(request).await?.check_status()?.json::<Vec<u32>>().await?)
    })
    .await;
    assert_eq!(server.received().len(), class.runs());
    class
}

#[tokio::test]
async fn statuses() {
    let table: [(Class, &[u16]); 4] = [
        (Class::NotApplied, &[408, 425, 429]),
        (Class::Transient, &[500, 502, 503, 504]),
        (Class::Unknown, &[507, 520]),
        (Class::Permanent, &[400, 401, 404, 409, 422, 501, 505]),
    ];
    let client = client();
    for (class, status) in table
        .into_iter()
        .flat_map(|(class, statuses)| statuses.iter().map(move |status| (class, *status)))
    {
        let server = Server::replying([Reply::status(status, &[])]).await.unwrap();
        let get = async || client.get(&server.url).send().await;
        assert_eq!(class_of(async || Ok(get().await?.check_status()?)).await, class, "{status}");
        assert_eq!(
            class_of(async || Ok(get().await?.error_for_status()?)).await,
            class,
            "{status}"
        );
        assert_eq!(server.received().len(), 2 * class.runs());
    }
}

#[tokio::test]
async fn a_refused_connection_was_not_applied() {
    let ((_socket, address), client) = (refusing_address().unwrap(), client());
    assert_eq!(
        class_of(async || Ok(client.get(format!("http://{address}")).send().await?)).await,
        Class::NotApplied
    );
}

#[tokio::test]
async fn a_failed_lookup_was_not_applied() {
    struct Unavailable;

    impl reqwest::dns::Resolve for Unavailable {
        fn resolve(&self, _: reqwest::dns::Name) -> reqwest::dns::Resolving {
            Box::pin(async { Err("the resolver is down".into()) })
        }
    }
    let client = reqwest::Client::builder().no_proxy().dns_resolver(Unavailable).build().unwrap();
    assert_eq!(
        class_of(async || Ok(client.get("http://service.invalid").send().await?)).await,
        Class::NotApplied
    );
}

#[tokio::test]
async fn a_connection_closed_before_or_during_the_reply_is_transient() {
    for sent in ["", "HTTP/1.1 20", HALF_A_BODY, HALF_A_CHUNK] {
        for timeout in [None, Some(secs(60))] {
            assert_eq!(
                class_of_reply(Reply::CloseAfter(sent), timeout).await,
                Class::Transient,
                "{sent}"
            );
        }
    }
}

#[tokio::test]
async fn a_timeout_before_or_during_the_reply_is_transient() {
    let stalled = |sent| class_of_reply(Reply::StallAfter(sent), Some(millis(1500)));
    assert_eq!(
        tokio::join!(stalled(""), stalled(HALF_A_BODY)),
        (Class::Transient, Class::Transient)
    );
}

#[tokio::test]
async fn bad_json_is_permanent_and_a_reply_that_is_not_http_unknown() {
    assert_eq!(class_of_reply(Reply::ok("<html>"), None).await, Class::Permanent);
    assert_eq!(
        class_of_reply(Reply::CloseAfter("220 mail ready\r\n\r\n"), None).await,
        Class::Unknown
    );
}

#[tokio::test]
async fn a_bad_url_and_a_redirect_loop_are_permanent() {
    let (server, client) =
        (Server::replying([Reply::status(302, &[("location", "/")])]).await.unwrap(), client());
    for url in ["no scheme", "ftp://127.0.0.1", &server.url] {
        assert_eq!(
            class_of(async || Ok(client.get(url).send().await?)).await,
            Class::Permanent,
            "{url}"
        );
    }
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
    assert_eq!(
        (results, server.received().len()),
        (["done".into(), "HTTP status 404 Not Found".into()], 5)
    );
    assert!(waits[0] >= secs(30));
}
