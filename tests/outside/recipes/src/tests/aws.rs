//! The real SDK, against a peer on loopback that gives one reply to everything.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use aws_sdk_sqs::config::retry::RetryConfig;
use aws_sdk_sqs::config::{Credentials, Region};
use aws_sdk_sqs::error::SdkError;
use aws_sdk_sqs::operation::send_message::SendMessageError;
use aws_sdk_sqs::{Client, Config};
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{NotApplied, TransientError, Verdict, retrying};

/// With no reply, it closes each connection.
fn client(reply: Option<(u16, &'static str)>) -> Client {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut socket in listener.incoming().flatten() {
            // The request's JSON ends at its first brace.
            BufReader::new(&socket).read_until(b'}', &mut Vec::new()).unwrap();
            let Some((status, code)) = reply else { continue };
            let body = format!(r#"{{"__type": "com.amazonaws.sqs#{code}"}}"#);
            let head = format!("connection: close\r\ncontent-length: {}", body.len());
            write!(socket, "HTTP/1.1 {status} \r\n{head}\r\n\r\n{body}").unwrap();
        }
    });
    let config = Config::builder()
        .endpoint_url(url)
        .region(Region::new("test"))
        .credentials_provider(Credentials::new("id", "secret", None, None, "test"))
        .http_client(aws_smithy_http_client::Builder::new().build_http())
        .retry_config(RetryConfig::disabled());
    Client::from_conf(config.build())
}

async fn send(client: &Client) -> Result<(), Box<SdkError<SendMessageError>>> {
    Ok(client.send_message().queue_url("orders").message_body("pizza").send().await.map(drop)?)
}

#[tokio::test]
async fn the_sdks_error_is_judged_by_itself_and_inside_anyhow_and_proves_nothing() {
    for (reply, is_transient, is_throttled) in [
        (Some((400, "RequestThrottled")), true, true),
        (Some((400, "ProvisionedThroughputExceededException")), true, true),
        (Some((503, "SlowDown")), true, true),
        (Some((429, "Other")), true, true),
        (Some((400, "RequestTimeout")), true, false),
        (Some((500, "InternalError")), true, false),
        (None, true, false),
        (Some((400, "QueueDoesNotExist")), false, false),
        (Some((403, "AccessDenied")), false, false),
    ] {
        let client = client(reply);
        let bare = async || send(&client).await.map_err(|error| *error);
        let wrapped = async || bare().await.map_err(|error| anyhow::Error::new(error).context("x"));
        let (reads, writes) = (VirtualTime::new(), VirtualTime::new());
        let error = reads.run_async(async { retrying!(on = TransientError, bare().await) }).await;
        assert_eq!(Verdict::of(&error.unwrap_err()).is_throttled(), is_throttled, "{reply:?}");
        _ = reads.run_async(async { retrying!(on = TransientError, wrapped().await) }).await;
        _ = writes.run_async(async { retrying!(on = NotApplied, wrapped().await) }).await;
        let retries = [reads.waits().len(), writes.waits().len()];
        assert_eq!(retries, [if is_transient { 4 } else { 0 }, 0], "{reply:?}");
    }
}
