//! The guide's LLM batch, against a real server.

use std::cell::RefCell;

use futures::{StreamExt, TryStreamExt, stream};
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{Pacer, PermanentError, TransientError, http::ResponseExt, retry};
use retry_tests::http_server::{Reply, Server};
use retry_tests::script::secs;

static LLM: Pacer = Pacer::new();

#[retry(max_attempts = 5, on = TransientError, pacer = LLM, cost = tokens, attempt = attempt)]
async fn complete(
    client: &reqwest::Client,
    url: &str,
    prompt: &str,
    tokens: u32,
    show: &impl Fn(&[u8]),
) -> anyhow::Result<()> {
    let reply = client.post(url).body(prompt.to_owned()).send().await?;
    LLM.read_quota(reply.headers());
    let mut reply = match reply.check_status_and_body().await {
        Err(error) if String::from_utf8_lossy(error.body()).contains("insufficient_quota") => {
            anyhow::bail!(PermanentError::new("out of credit"))
        }
        reply => reply?,
    };
    while let Some(part) = reply.chunk().await? {
        attempt.applied();
        show(&part);
    }
    Ok(())
}

/// One test, since the pacer is a `static`.
#[tokio::test]
async fn it_keeps_to_the_tokens_shows_no_part_twice_and_stops_at_an_unpaid_bill()
-> anyhow::Result<()> {
    crate::assert_holds_example(include_str!("llm.rs"), include_str!("../../docs/guide/llm.md"));
    let no_tokens_left = [
        ("x-ratelimit-limit-tokens", "6000"),
        ("x-ratelimit-remaining-tokens", "0"),
        ("x-ratelimit-reset-tokens", "1m0s"),
    ];
    let server = Server::replying([
        Reply::status(200, &no_tokens_left),
        Reply::status(500, &[]),
        Reply::CloseAfter("HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\nOnce"),
        Reply::CloseAfter("HTTP/1.1 429 No\r\nconnection: close\r\n\r\ninsufficient_quota"),
    ])
    .await?;
    let client = reqwest::Client::builder().no_proxy().build()?;
    let (time, shown) = (VirtualTime::new(), RefCell::new(Vec::new()));
    let show = |part: &[u8]| shown.borrow_mut().extend_from_slice(part);
    let ask =
        |prompt| Box::pin(time.run_async(complete(&client, &server.url, prompt, 1000, &show)));

    ask("first").await?;
    assert!(ask("second").await.is_err());
    assert_eq!((shown.take(), server.received().len()), (b"Once".to_vec(), 3));
    assert_eq!(time.elapsed(), secs(20), "each of two attempts waits for 1,000 tokens");

    let batch = stream::iter(["third"; 50]).map(Ok).try_for_each_concurrent(1, ask);
    assert!(batch.await.unwrap_err().to_string().contains("out of credit"));
    assert_eq!(server.received().len(), 4);
    Ok(())
}
