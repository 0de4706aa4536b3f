//! The files under `stored/` are what users have on disk. Add to them, and never edit them.
//!
//! `settings.*` have the keys of the format's first version. `v2-*` have the later keys and spellings,
//! and the written form.

use std::time::Duration;

use retry_runtime::{Pacer, Retry};
use serde::Serialize;

use super::{Backoff, Budget, Bulkhead, CircuitBreaker, Debug, Deserialize, Policy, millis, secs};

fn policy() -> Policy {
    let schedule = Policy::new().backoff(Backoff::EqualJitter).base_delay(millis(250));
    schedule.max_delay(secs(90)).factor(1.5).max_elapsed(secs(300)).max_retry_after(millis(2500))
}

#[track_caller]
fn assert_all_are<T: Debug>(read: &[T], expected: &T) {
    for settings in read {
        assert_eq!(format!("{settings:?}"), format!("{expected:?}"));
    }
}

fn first_version<P: From<Policy> + Debug + for<'de> Deserialize<'de>>() {
    #[derive(Debug, Deserialize)]
    #[serde(deny_unknown_fields)]
    #[expect(dead_code, reason = "compared through Debug")]
    struct Settings<P> {
        policy: P,
        endless: P,
        consecutive: CircuitBreaker,
        failure_rate: CircuitBreaker,
        adaptive: CircuitBreaker,
        budget: Budget,
        bulkhead: Bulkhead,
    }
    let expected = Settings::<P> {
        policy: policy().max_attempts(6).into(),
        endless: Policy::new().unlimited_attempts().into(),
        consecutive: CircuitBreaker::consecutive(7, secs(45)),
        failure_rate: CircuitBreaker::failure_rate(0.25, 200, 40, secs(10)),
        adaptive: CircuitBreaker::adaptive(1.5, secs(60), 30),
        budget: Budget::new(50, 0.2),
        bulkhead: Bulkhead::new(16),
    };
    let read = [
        toml::from_str(include_str!("stored/settings.toml")).unwrap(),
        serde_json::from_str(include_str!("stored/settings.json")).unwrap(),
        serde_yaml_ng::from_str(include_str!("stored/settings.yaml")).unwrap(),
        ron::from_str(include_str!("stored/settings.ron")).unwrap(),
    ];
    assert_all_are(&read, &expected);
}

fn second_version<P: From<Policy> + Debug + Serialize + for<'de> Deserialize<'de>>() {
    #[derive(Debug, Deserialize, Serialize)]
    #[serde(deny_unknown_fields)]
    struct Settings<P> {
        policy: P,
        breaker: CircuitBreaker,
        budget: Budget,
        bulkhead: Bulkhead,
    }
    let expected = Settings::<P> {
        policy: policy().unlimited_attempts().into(),
        breaker: CircuitBreaker::failure_rate(0.25, 200, 40, secs(10)),
        budget: Budget::new(50, 0.2).refill_every(Duration::MAX),
        bulkhead: Bulkhead::new(16),
    };
    let [toml, json, ron] = [
        include_str!("stored/v2-written.toml"),
        include_str!("stored/v2-written.json"),
        include_str!("stored/v2-written.ron"),
    ];
    let read = [
        toml::from_str(toml).unwrap(),
        serde_json::from_str(json).unwrap(),
        ron::from_str(ron).unwrap(),
        serde_yaml_ng::from_str(include_str!("stored/v2-spellings.yaml")).unwrap(),
    ];
    assert_all_are(&read, &expected);
    assert_eq!(toml::to_string(&expected).unwrap(), toml);
    assert_eq!(serde_json::to_string(&expected).unwrap(), json.trim_end());
    assert_eq!(ron::to_string(&expected).unwrap(), ron.trim_end());
}

#[test]
fn each_version_reads_whole() {
    first_version::<Policy>();
    second_version::<Policy>();
}

#[test]
fn any_stored_policy_reads_as_a_retry() {
    first_version::<Retry>();
    second_version::<Retry>();
}

#[test]
fn stored_pacers_read_whole() {
    let read: std::collections::BTreeMap<String, Retry> =
        toml::from_str(include_str!("stored/pacers.toml")).unwrap();
    let retry = || Retry::new(Policy::new().max_attempts(5));
    assert_all_are(&[&read["learning"]], &&retry().pacer(Pacer::new()));
    assert_all_are(&[&read["capped"]], &&retry().pacer(Pacer::at_most(1200, secs(60))));
}

#[test]
fn a_stored_burst_reads_whole() {
    let read: Retry = toml::from_str(include_str!("stored/pacer-burst.toml")).unwrap();
    assert_all_are(&[read], &Retry::default().pacer(Pacer::at_most(1200, secs(60)).burst(50)));
}
