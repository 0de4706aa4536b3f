//! The headers in which a server says that a rate limit is spent.

use std::time::Duration;

use retry_runtime::Verdict;
use retry_tests::script::{millis, secs};

use crate::retry_after::{hint, verdict};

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
        assert_eq!(spent.is_throttled(), [403, 429].contains(&status), "{status}");
        assert_eq!(spent.retry_after(), spent.is_transient().then_some(secs(30)), "{status}");
    }
}

#[test]
fn each_vendors_names() {
    for (remaining, reset) in [
        ("ratelimit-remaining", "ratelimit-reset"),
        ("x-rate-limit-remaining", "x-rate-limit-reset"),
        ("x-ratelimit-remaining-requests", "x-ratelimit-reset-requests"),
        ("anthropic-ratelimit-tokens-remaining", "anthropic-ratelimit-tokens-reset"),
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
    let quotas = |tokens| {
        vec![
            ("x-ratelimit-remaining-requests", "0"),
            ("x-ratelimit-reset-requests", "12ms"),
            ("x-ratelimit-remaining-tokens", tokens),
            ("x-ratelimit-reset-tokens", "6m0s"),
        ]
    };
    assert_eq!(hint(&quotas("0")), Some(secs(360)));
    assert_eq!(hint(&quotas("900")), Some(millis(12)));
    assert_eq!(hint(&[quotas("0"), vec![("retry-after", "2")]].concat()), Some(secs(2)));
}
