//! A payment that is safe to repeat, because every attempt carries the same idempotency key.
//!
//!     cargo run --example payment --features http

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use reqwest::StatusCode;
use retry_runtime::http::WriteClient;
use retry_runtime::{TransientError, retry};
use retry_tests::http_server::{Reply, Server};

/// `call_id()` lasts for this call. If the payment may be sent again after a restart, store a key
/// with the order and pass that in.
#[retry(max_attempts = 5, on = TransientError, attempt = attempt, attempt_timeout = "10s")]
async fn charge(client: &WriteClient, url: &str, cents: u64) -> anyhow::Result<String> {
    // The quotes are part of the header's value.
    let key = format!("\"{}\"", attempt.call_id());
    let request = client.post(url).header("idempotency-key", key).body(cents.to_string());
    match client.send_write(request).await {
        Err(error) if error.status() == Some(StatusCode::CONFLICT) => {
            Err(TransientError::new("an earlier attempt is still running").into())
        }
        outcome => Ok(outcome?.text().await?),
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    tracing_subscriber::fmt().without_time().init();
    let charged = Arc::new(Mutex::new(HashSet::new()));
    let ledger = Arc::clone(&charged);
    // The bank takes the money, and then loses its reply.
    let bank = Server::start(move |request, earlier| {
        let key = &request.headers()["idempotency-key"];
        let is_new = ledger.lock().expect("no panic under the lock").insert(key.clone());
        let key = String::from_utf8_lossy(key.as_bytes());
        println!("bank: {key} {}", if is_new { "is new: charging" } else { "was seen before" });
        match earlier {
            0 => Reply::CloseAfter(""),
            1 => Reply::status(409, &[]),
            _ => Reply::ok("receipt 1"),
        }
    })
    .await?;

    let client = WriteClient::new(reqwest::Client::builder().no_proxy())?;
    println!("=> {}", charge(&client, &bank.url, 1999).await?);
    let payments = charged.lock().expect("no panic under the lock").len();
    println!("{} requests, {payments} charge", bank.received().len());
    Ok(())
}

#[cfg(feature = "virtual-time")]
#[tokio::test]
async fn no_fault_charges_twice() {
    let client = WriteClient::new(reqwest::Client::builder().no_proxy()).unwrap();
    retry_runtime::test_util::sweep_async(async |time| {
        let bank = Server::replying([Reply::ok("receipt 1")]).await.unwrap();
        let _ = time.run_async(charge(&client, &bank.url, 1999)).await;
        let received = bank.received();
        let keys: HashSet<_> = received.iter().map(|it| &it.headers()["idempotency-key"]).collect();
        assert!(keys.len() <= 1);
    })
    .await;
}
