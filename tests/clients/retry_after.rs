use std::time::{Duration, SystemTime};

use retry_runtime::http::ResponseExt;
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{TransientError, retry};
use retry_tests::http_server::{Reply, Server};
use retry_tests::script::{millis, secs};

use crate::http::client;

const OWN_WAIT: Duration = millis(10);

/// The wait after a 503 with this header, or `None` if the call gave up at once.
async fn wait_for(header: &str, longest: Duration) -> Option<Duration> {
    #[retry(on = TransientError, backoff = "fixed", base_delay = OWN_WAIT, max_retry_after = longest)]
    async fn fetch(
        client: &reqwest::Client,
        url: &str,
        longest: Duration,
    ) -> anyhow::Result<reqwest::Response> {
        Ok(client.get(url).send().await?.check_status()?)
    }
    let server = Server::replying([Reply::status(503, &[("retry-after", header)]), Reply::ok("")])
        .await
        .unwrap();
    let time = VirtualTime::new();
    let succeeded = time.run_async(fetch(&client(), &server.url, longest)).await.is_ok();
    assert_eq!(server.received().len(), 1 + usize::from(succeeded));
    time.waits().first().copied()
}

#[tokio::test]
async fn seconds() {
    assert!((secs(7)..=millis(7700)).contains(&wait_for("007", secs(60)).await.unwrap()));
    assert_eq!(wait_for("0", secs(60)).await, Some(OWN_WAIT));
    assert_eq!(wait_for("61", secs(60)).await, None);
}

#[tokio::test]
async fn a_number_too_large_to_hold_is_a_very_long_wait() {
    assert_eq!(wait_for(&"9".repeat(40), secs(u64::MAX / 2)).await, None);
}

#[tokio::test]
async fn all_three_date_forms() {
    let until_then =
        (SystemTime::UNIX_EPOCH + secs(3_124_224_000)).duration_since(SystemTime::now()).unwrap();
    for date in [
        "Tue, 01 Jan 2069 00:00:00 GMT",
        "Tuesday, 01-Jan-69 00:00:00 GMT",
        "Tue Jan  1 00:00:00 2069",
    ] {
        let wait = wait_for(date, until_then).await.unwrap();
        assert!(wait > until_then.saturating_sub(secs(3600)), "{date}: {wait:?}");
        assert_eq!(wait_for(date, until_then.saturating_sub(secs(3600))).await, None, "{date}");
    }
}

#[tokio::test]
async fn a_past_date_or_an_unreadable_value_leaves_the_schedules_wait() {
    for header in [
        "Sun, 06 Nov 1994 08:49:37 GMT",
        "",
        "soon",
        "-5",
        "+5",
        "1.5",
        "5 seconds",
        "Tue, 41 Jan 2069 00:00:00 GMT",
    ] {
        assert_eq!(wait_for(header, secs(60)).await, Some(OWN_WAIT), "{header}");
    }
}
