//! Policies and guards from TOML, JSON and YAML.
#![cfg(feature = "config")]

mod flattened;
mod retry_tables;
mod round_trips;
mod spellings;
mod stored_files;

use std::fmt::Debug;

use retry_runtime::{Backoff, Budget, Bulkhead, CircuitBreaker, Policy};
use retry_tests::script::{millis, secs};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// Reads `key: value` pairs, whose values are written as in JSON, in all three formats.
fn read<T: DeserializeOwned>(pairs: &[(&str, &str)]) -> [Result<T, String>; 3] {
    let join = |line: fn(&str, &str) -> String, separator| {
        pairs.iter().map(|(key, value)| line(key, value)).collect::<Vec<_>>().join(separator)
    };
    [
        toml::from_str(&join(|key, value| format!("{key:?} = {value}"), "\n"))
            .map_err(|error| error.message().to_owned()),
        serde_json::from_str(&format!(
            "{{{}}}",
            join(|key, value| format!("{key:?}: {value}"), ",")
        ))
        .map_err(|error| error.to_string()),
        serde_yaml_ng::from_str(&join(|key, value| format!("{key:?}: {value}"), "\n"))
            .map_err(|error| error.to_string()),
    ]
}

#[track_caller]
fn assert_reads<T: DeserializeOwned + Debug>(pairs: &[(&str, &str)], expected: &T) {
    for result in read::<T>(pairs) {
        assert_eq!(format!("{:?}", result.unwrap()), format!("{expected:?}"));
    }
}

#[track_caller]
fn assert_refused<T: DeserializeOwned + Debug>(pairs: &[(&str, &str)], complaint: &str) {
    for result in read::<T>(pairs) {
        let error = result.unwrap_err();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn omitted_keys_take_the_defaults() {
    assert_reads(&[], &Policy::new());
    assert_reads(&[("max_elapsed", r#""1m""#)], &Policy::new().max_elapsed(secs(60)));
    assert_reads(&[], &Budget::new(10, 0.1));
    assert_reads(&[], &CircuitBreaker::consecutive(5, secs(30)));
    assert_reads(
        &[("rule", r#""Failure-Rate""#), ("window", "10")],
        &CircuitBreaker::failure_rate(0.5, 10, 10, secs(30)),
    );
    assert_reads(&[("rule", r#""adaptive""#)], &CircuitBreaker::adaptive(2.0, secs(120), 20));
}

#[test]
fn every_schedule_in_any_case_and_with_hyphens() {
    let schedules = [
        ("None", Backoff::None),
        ("FIXED", Backoff::Fixed),
        (" linear ", Backoff::Linear),
        ("Fibonacci", Backoff::Fibonacci),
        ("exponential", Backoff::Exponential),
        ("exponential-jitter", Backoff::ExponentialJitter),
        ("Full-Jitter", Backoff::FullJitter),
        ("EQUAL_JITTER", Backoff::EqualJitter),
        ("decorrelated_jitter", Backoff::DecorrelatedJitter),
    ];
    for (name, backoff) in schedules {
        assert_reads(&[("backoff", &format!("{name:?}"))], &Policy::new().backoff(backoff));
    }
}

#[test]
fn values_as_people_type_them() {
    for two_minutes in
        ["2m", "2M", " 2 min ", "2 Minutes", "1m 60s", "1m60S", "120000MS", "2\u{a0}m"]
    {
        assert_reads(
            &[("base_delay", &format!("\"{two_minutes}\""))],
            &Policy::new().base_delay(secs(120)),
        );
    }
    for five in ["5", "5.0", r#""5""#, r#"" 5 ""#] {
        assert_reads(
            &[("max_attempts", five), ("factor", five)],
            &Policy::new().max_attempts(5).factor(5.0),
        );
    }
    assert_reads(&[("max_attempts", r#""Unlimited""#)], &Policy::new().unlimited_attempts());
}

#[test]
fn a_bad_value_is_named() {
    let bad: [(&str, &[&str]); 5] = [
        ("max_attempts", &["0", "-1", "2.5", "4294967295", "true", r#""many""#, "[1]", "{}"]),
        ("backoff", &[r#""ful_jitter""#, "3", r#""""#]),
        ("factor", &["0.5", r#""NaN""#, r#""inf""#, r#""1,5""#]),
        (
            "max_delay",
            &[
                r#""-1s""#,
                r#""1,5s""#,
                r#""5 fortnights""#,
                r#""1m 30""#,
                r#""""#,
                r#""99999999999999999999h""#,
                r#""18446744073709551615s 1000ms""#,
            ],
        ),
        ("max_elapsed", &[r#""0s""#]),
    ];
    for (key, value) in
        bad.into_iter().flat_map(|(key, values)| values.iter().map(move |value| (key, *value)))
    {
        assert_refused::<Policy>(&[(key, value)], &format!("`{key}` is "));
    }
    for number in ["100", "0", "1.5", r#""100""#] {
        assert_refused::<Policy>(
            &[("base_delay", number)],
            &format!("`base_delay` is {number}: it has no unit"),
        );
    }
}

#[test]
fn a_bad_key_is_named() {
    assert_refused::<Policy>(
        &[("max_retries", "3")],
        "unknown field `max_retries`, expected one of `max_attempts`",
    );
    assert_refused::<Policy>(&[("factor", "2"), ("factor", "3")], "duplicate");
    assert_refused::<Budget>(&[("tokens", "3")], "unknown field `tokens`");
}

#[test]
fn settings_that_contradict_each_other_are_refused() {
    assert_refused::<Policy>(
        &[("base_delay", r#""2s""#), ("max_delay", r#""1s""#)],
        "`base_delay` (2s) is above `max_delay` (1s)",
    );
    assert_refused::<CircuitBreaker>(&[("rate", "0.5")], "`rate` belongs to another `rule`");
    assert_refused::<CircuitBreaker>(
        &[("rule", r#""failure_rate""#), ("min_calls", "101")],
        "`min_calls` (101)",
    );
}

#[test]
fn nonsense_in_a_guard_is_refused() {
    assert_refused::<CircuitBreaker>(&[("failures", "0")], "`failures` is 0");
    assert_refused::<CircuitBreaker>(&[("cool_down", "30")], "`cool_down` is 30: it has no unit");
    assert_refused::<CircuitBreaker>(
        &[("rule", r#""failure_rate""#), ("rate", "50")],
        "`rate` is 50",
    );
    assert_refused::<CircuitBreaker>(
        &[("rule", r#""adaptive""#), ("multiplier", "0.5")],
        "`multiplier` is 0.5",
    );
    assert_refused::<Budget>(&[("ratio", "-0.1")], "`ratio` is -0.1");
    assert_refused::<Budget>(&[("refill_every", r#""0s""#)], r#"above zero, or "never""#);
    assert_refused::<Bulkhead>(&[], "needs a `limit`");
}
