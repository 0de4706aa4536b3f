//! Files as people and other tools write them.

use std::time::Duration;

use super::{
    Backoff, Budget, Bulkhead, CircuitBreaker, Policy, assert_reads, assert_refused, read, secs,
};

#[test]
fn keys_in_every_style() {
    let styles = [
        "maxRetryAfter",
        "MaxRetryAfter",
        "max-retry-after",
        "Max-Retry-After",
        "MAX_RETRY_AFTER",
        "maxretryafter",
    ];
    for key in styles {
        assert_reads(&[(key, r#""5s""#)], &Policy::new().max_retry_after(secs(5)));
    }
    assert_reads(&[("refillEvery", r#""1m""#)], &Budget::default().refill_every(secs(60)));
    assert_reads(&[("Limit", "3")], &Bulkhead::new(3));
    assert_refused::<Policy>(
        &[("max_attempts", "2"), ("maxAttempts", "3")],
        "duplicate field `max_attempts`",
    );
}

#[test]
fn values_as_debug_prints_them() {
    assert_reads(&[("backoff", r#""EqualJitter""#)], &Policy::new().backoff(Backoff::EqualJitter));
    assert_reads(
        &[("rule", r#""FailureRate""#)],
        &CircuitBreaker::failure_rate(0.5, 100, 20, secs(30)),
    );
    for wait in [7, 1500, 2_500_001, 61_000_000_001].map(Duration::from_nanos) {
        assert_reads(&[("base_delay", &format!("\"{wait:?}\""))], &Policy::new().base_delay(wait));
    }
    let greek = [("base_delay", "\"5\u{3bc}s\"")];
    assert_reads(&greek, &Policy::new().base_delay(Duration::from_micros(5)));
}

#[test]
fn null_leaves_a_key_unset() {
    let json = r#"{"max_attempts": null, "max_delay": null, "backoff": null}"#;
    assert_eq!(serde_json::from_str::<Policy>(json).unwrap(), Policy::new());
    let yaml = "max_delay:\nmax_elapsed: ~";
    assert_eq!(serde_yaml_ng::from_str::<Policy>(yaml).unwrap(), Policy::new());

    let breaker: CircuitBreaker = serde_json::from_str(r#"{"failures": 2, "rate": null}"#).unwrap();
    assert_eq!(format!("{breaker:?}"), format!("{:?}", CircuitBreaker::consecutive(2, secs(30))));
    assert!(serde_json::from_str::<Bulkhead>(r#"{"limit": null}"#).is_err());
    assert!(serde_json::from_str::<Policy>(r#"{"max_dealy": null}"#).is_err());
}

#[test]
fn a_huge_value_or_key_gives_a_short_message() {
    let long = "\u{e9}".repeat(400);
    let (text, unit) = (format!("\"{long}\""), format!("\"1{}\"", "x".repeat(100_000)));
    let pairs =
        [("backoff", &*text), ("base_delay", &unit), ("max_attempts", "1e300"), (&long, "1")];
    for result in pairs.into_iter().flat_map(|pair| read::<Policy>(&[pair])) {
        let error = result.unwrap_err();
        assert!(error.len() < 320, "{error}");
    }
}

#[test]
fn the_longest_duration_is_read_and_any_longer_is_refused() {
    let most = u64::MAX;
    let quoted = |rest| format!("\"{most}s{rest}\"");
    assert_reads(
        &[("max_delay", &quoted(" 999999999ns"))],
        &Policy::new().max_delay(Duration::MAX),
    );
    for rest in [" 1000ms", "1000ms!", " 0.5s 0.5s", " 1000.0000001ms", " 999999999ns 1ns", " 1s"] {
        assert_refused::<Policy>(&[("max_delay", &quoted(rest))], "it is too long");
    }
}
