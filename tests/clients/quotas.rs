//! The headers in which a server says that a rate limit is spent.

use std::time::Duration;

use retry_runtime::http::StatusError;
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{TransientError, Verdict, retry};
use retry_tests::script::{millis, secs};

use crate::retry_after::{hint, status_error, verdict};

/// 1,700,000,000 seconds after the epoch.
const SENT: (&str, &str) = ("date", "Tue, 14 Nov 2023 22:13:20 GMT");
const SPENT: (&str, &str) = ("x-ratelimit-remaining", "0");

#[test]
fn a_reset_in_any_form_counts_once_the_quota_is_spent() {
    let reset = |remaining, at| {
        verdict(403, &[SENT, ("x-ratelimit-remaining", remaining), ("x-ratelimit-reset", at)])
    };
    for at in [
        "1700000090",
        "1700000090000",
        "90",
        "1m30s",
        "90000ms",
        "2023-11-14T22:14:50Z",
        "2023-11-14T22:14:50.000+00:00",
        "Tue, 14 Nov 2023 22:14:50 GMT",
    ] {
        let throttled = Verdict::throttled().after(secs(90)).because("http 403");
        assert_eq!(reset("0", at), throttled, "{at}");
        for remaining in ["1", "-1", ""] {
            assert_eq!(reset(remaining, at), Verdict::permanent().because("http 403"), "{at}");
        }
    }
    assert_eq!(reset("0", "1m7.25s").retry_after(), Some(millis(67_250)));
    assert_eq!(reset("0", "1699999999").retry_after(), Some(Duration::ZERO));
    for unreadable in ["", "soon", "-1", "2023-11-14T22:14:50+02:00", "99999999999999999999h"] {
        assert_eq!(
            reset("0", unreadable),
            Verdict::throttled().because("http 403"),
            "{unreadable}"
        );
    }
}

#[test]
fn it_makes_only_a_403_transient_and_delays_whatever_is() {
    for status in 400..600 {
        let (plain, spent) =
            (verdict(status, &[]), verdict(status, &[SPENT, ("x-ratelimit-reset", "30")]));
        assert_eq!(spent.is_transient(), plain.is_transient() || status == 403, "{status}");
        assert_eq!(spent.is_not_applied(), plain.is_not_applied(), "{status}");
        assert_eq!(spent.is_throttled(), [403, 429, 503].contains(&status), "{status}");
        assert_eq!(spent.retry_after(), spent.is_transient().then_some(secs(30)), "{status}");
    }
}

#[test]
fn each_vendors_names() {
    for (remaining, reset) in [
        ("ratelimit-remaining", "ratelimit-reset"),
        ("x-rate-limit-remaining", "x-rate-limit-reset"),
        ("x-ratelimit-requests-remaining", "x-ratelimit-requests-reset"),
    ] {
        for left in ["0", "0.0", "0;w=60"] {
            assert_eq!(hint(&[(remaining, left), (reset, "30")]), Some(secs(30)), "{remaining}");
        }
    }
    assert_eq!(hint(&[("x-trial-remaining", "0"), ("x-trial-reset", "30")]), None);
}

#[test]
fn the_ietf_field() {
    for (field, wait) in [
        (r#""default";r=0;t=30"#, Some(30)),
        (r#""minute"; t=30; r=0; pk=:cHJvamVjdA==:, "day";r=9;t=600"#, Some(30)),
        (r#""minute";r=0;t=30, "day";r=0;t=600"#, Some(600)),
        (r#""minute";r=0, "day";r=9;t=600"#, None),
        ("limit=10, remaining=0, reset=30", Some(30)),
        ("limit=10, remaining=5, reset=30", None),
        (";,=", None),
    ] {
        assert_eq!(hint(&[("ratelimit", field)]), wait.map(secs), "{field}");
    }
    let lines = [("ratelimit", r#""a";r=1;t=9"#), ("ratelimit", r#""b";r=0;t=5"#)];
    assert_eq!(hint(&lines), Some(secs(5)));
}

#[test]
fn the_last_reset_of_the_spent_quotas_counts_unless_the_server_names_a_wait() {
    let quotas = |hourly| {
        vec![
            ("x-ratelimit-remaining-second", "0"),
            ("x-ratelimit-reset-second", "12ms"),
            ("x-ratelimit-remaining-hour", hourly),
            ("x-ratelimit-reset-hour", "6m0s"),
        ]
    };
    assert_eq!(hint(&quotas("0")), Some(secs(360)));
    assert_eq!(hint(&quotas("900")), Some(millis(12)));
    assert_eq!(hint(&[quotas("0"), vec![("retry-after", "2")]].concat()), Some(secs(2)));
}

#[test]
fn the_time_to_a_full_refill_is_waited_for_only_if_it_fits() {
    #[retry(on = TransientError, max_attempts = 2, backoff = "fixed", base_delay = "10ms")]
    fn refused(headers: &[(&'static str, &str)]) -> Result<(), StatusError> {
        Err(status_error(429, headers))
    }
    let waits = |headers: &[(&'static str, &str)]| {
        let time = VirtualTime::new();
        assert!(time.run(|| refused(headers)).is_err());
        time.waits()
    };
    for (remaining, reset) in [
        ("x-ratelimit-remaining-requests", "x-ratelimit-reset-requests"),
        ("x-ratelimit-remaining-project-tokens", "x-ratelimit-reset-project-tokens"),
        ("anthropic-ratelimit-tokens-remaining", "anthropic-ratelimit-tokens-reset"),
    ] {
        assert!((secs(5)..secs(6)).contains(&waits(&[(remaining, "0"), (reset, "5s")])[0]));
        assert_eq!(waits(&[(remaining, "0"), (reset, "6m0s")]), [millis(10)], "{reset}");
        let window = [(remaining, "0"), (reset, "5s"), SPENT, ("x-ratelimit-reset", "6m0s")];
        assert!(waits(&window).is_empty(), "the end of a window is no upper bound");
    }
}

#[test]
fn a_header_can_name_a_throttle() {
    for name in [
        "ThrottlingException",
        "ThrottlingException:http://internal.amazon.com/coral/com.amazon.coral.availability/",
        "com.amazonaws.dynamodb.v20120810#ProvisionedThroughputExceededException",
        "RequestLimitExceeded",
    ] {
        let throttled = Verdict::throttled().because("http 400");
        assert_eq!(verdict(400, &[("x-amzn-errortype", name)]), throttled, "{name}");
        assert!(verdict(429, &[("x-amzn-errortype", name)]).is_not_applied());
    }
    for name in ["ValidationException:http://example.com/Throttling/", "LimitExceededException"] {
        assert!(verdict(400, &[("x-amzn-errortype", name)]).is_permanent(), "{name}");
    }
    let azure = |code| verdict(503, &[("x-ms-error-code", code)]);
    assert_eq!(azure("ServerBusy"), Verdict::throttled().because("http 503"));
    assert_eq!(azure("InternalError"), Verdict::transient().because("http 503"));
}
