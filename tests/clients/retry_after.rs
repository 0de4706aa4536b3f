use std::time::{Duration, SystemTime};

use reqwest::header::{HeaderMap, HeaderName};
use retry_runtime::http::{ResponseExt, StatusError};
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{TransientError, Verdict, retry};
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
    assert!((millis(29_997)..secs(33)).contains(&wait_for("29.997", secs(60)).await.unwrap()));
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
        "1.5.2",
        "1e3",
        "NaN",
        ".",
        "5 seconds",
        "Tue, 41 Jan 2069 00:00:00 GMT",
    ] {
        assert_eq!(wait_for(header, secs(60)).await, Some(OWN_WAIT), "{header}");
    }
}

pub fn status_error(status: u16, headers: &[(&'static str, &str)]) -> StatusError {
    let headers =
        headers.iter().map(|(name, value)| (HeaderName::from_static(name), value.parse().unwrap()));
    let headers: HeaderMap = headers.collect();
    StatusError::check(status.try_into().unwrap(), &headers).unwrap_err()
}

pub fn verdict(status: u16, headers: &[(&'static str, &str)]) -> Verdict {
    Verdict::of(&status_error(status, headers))
}

pub fn hint(headers: &[(&'static str, &str)]) -> Option<Duration> {
    verdict(429, headers).retry_after()
}

const SENT: (&str, &str) = ("date", "Sun, 06 Nov 1994 08:49:37 GMT");

#[test]
fn milliseconds_win_over_seconds_if_they_can_be_read() {
    assert_eq!(hint(&[("retry-after-ms", "1500"), ("retry-after", "2")]), Some(millis(1500)));
    assert_eq!(hint(&[("x-ms-retry-after-ms", "500"), ("retry-after", "2")]), Some(millis(500)));
    assert_eq!(hint(&[("retry-after-ms", "0.5")]), Some(Duration::from_micros(500)));
    assert_eq!(hint(&[("retry-after-ms", "-1"), ("retry-after", "2")]), Some(secs(2)));
}

#[test]
fn a_date_is_counted_from_the_servers_own_clock() {
    assert_eq!(hint(&[SENT, ("retry-after", "Sun, 06 Nov 1994 08:49:47 GMT")]), Some(secs(10)));
    assert_eq!(hint(&[("retry-after", "Sun, 06 Nov 1994 08:49:47 GMT")]), Some(Duration::ZERO));
}

#[test]
fn a_leap_second() {
    for date in [
        "Sun, 06 Nov 1994 08:49:60 GMT",
        "Sunday, 06-Nov-94 08:49:60 GMT",
        "Sun Nov  6 08:49:60 1994",
    ] {
        assert_eq!(hint(&[SENT, ("retry-after", date)]), Some(secs(23)), "{date}");
    }
}

#[tokio::test]
async fn the_server_can_say_whether_to_retry() {
    #[retry(on = TransientError, backoff = "none")]
    async fn fetch(url: &str) -> anyhow::Result<reqwest::Response> {
        Ok(client().get(url).send().await?.check_status()?)
    }
    for (status, answer, requests) in
        [(409, "true", 2), (503, "false", 1), (409, "maybe", 1), (503, "maybe", 2)]
    {
        let replies = [Reply::status(status, &[("x-should-retry", answer)]), Reply::ok("")];
        let server = Server::replying(replies).await.unwrap();
        assert_eq!(fetch(&server.url).await.is_ok(), requests == 2);
        assert_eq!(server.received().len(), requests, "{status} {answer}");
        let [usual, stripe] = ["x-should-retry", "stripe-should-retry"]
            .map(|name| verdict(status, &[(name, answer)]));
        assert_eq!(stripe, usual);
    }
    assert!(verdict(404, &[("x-should-retry", "true")]).is_transient());
    assert!(!verdict(409, &[("x-should-retry", "true")]).is_not_applied());
}

#[test]
fn no_value_is_too_large() {
    for digits in [25, 400] {
        let huge = "9".repeat(digits);
        for name in ["retry-after", "retry-after-ms", "x-ratelimit-reset"] {
            let wait = hint(&[(name, &huge), ("x-ratelimit-remaining", "0")]).unwrap();
            assert!(wait > secs(u64::MAX / 2), "{name}");
        }
    }
}

/// Each value is also cut short, and has each of its bytes replaced, in every header that is read.
#[test]
fn no_value_causes_a_panic() {
    let samples = [
        "18446744073709551615s1000ms",
        "18446744073709551615s 999999999ns 1ns",
        "18446744073709551615.999999999",
        "9999-12-31T23:59:60.9999999999999+00:00",
        "Fri, 31 Dec 9999 23:59:60 GMT",
        "Friday, 31-Dec-69 23:59:60 GMT",
        "Fri Dec 31 23:59:60 9999",
        "a;r=0;t=18446744073709551615s1000ms, limit=0, remaining=0, reset=0",
        "0",
    ];
    let variants = samples.map(str::as_bytes).into_iter().flat_map(|sample| {
        (0..sample.len()).flat_map(move |at| {
            let (before, after) = (&sample[..at], &sample[at + 1..]);
            let with =
                [sample[at], b'0', b' ', b'.', 0xff].map(|it| [before, &[it], after].concat());
            with.into_iter().chain([before.to_vec()])
        })
    });
    let usual = [
        ("date", SENT.1),
        ("ratelimit", "a;r=0;t=1"),
        ("x-amzn-errortype", "Other"),
        ("x-ratelimit-limit-tokens", "10"),
        ("x-ratelimit-remaining-tokens", "0"),
        ("x-ratelimit-reset-tokens", "Sun, 06 Nov 1994 08:49:47 GMT"),
    ];
    let others = ["retry-after", "retry-after-ms", "stripe-should-retry"];
    for value in variants {
        for name in usual.map(|(name, _)| name).into_iter().chain(others) {
            let usual =
                usual.map(|(name, value)| (HeaderName::from_static(name), value.parse().unwrap()));
            let mut headers: HeaderMap = usual.into_iter().collect();
            headers.insert(name, value.as_slice().try_into().unwrap());
            let error = StatusError::check(429.try_into().unwrap(), &headers).unwrap_err();
            assert!(Verdict::of(&error).is_throttled());
            let pacer = retry_runtime::Pacer::new();
            pacer.read_quota(&headers);
            pacer.read_quota(&headers);
        }
    }
}
