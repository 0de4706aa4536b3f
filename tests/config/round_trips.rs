use std::time::Duration;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use serde::Serialize;

use super::{
    Backoff, Budget, Bulkhead, CircuitBreaker, Debug, DeserializeOwned, Policy, millis, secs,
};

fn written_and_read<T: Serialize + DeserializeOwned>(value: &T) -> [T; 4] {
    [
        ron::from_str(&ron::to_string(value).unwrap()).unwrap(),
        toml::from_str(&toml::to_string(value).unwrap()).unwrap(),
        serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap(),
        serde_yaml_ng::from_str(&serde_yaml_ng::to_string(value).unwrap()).unwrap(),
    ]
}

#[track_caller]
pub fn assert_round_trips<T: Serialize + DeserializeOwned + Debug>(value: &T) {
    for read in written_and_read(value) {
        assert_eq!(format!("{read:?}"), format!("{value:?}"));
    }
}

#[test]
fn a_policy_is_written_as_a_person_would() {
    assert_eq!(
        toml::to_string(&Policy::new().max_attempts(5).max_delay(secs(90))).unwrap(),
        "max_attempts = 5\nbackoff = \"full_jitter\"\nbase_delay = \"100ms\"\n\
         max_delay = \"1m 30s\"\nfactor = 2\nmax_retry_after = \"1m\"\n"
    );
}

#[test]
fn policies_come_back_the_same() {
    let timed = Policy::new().max_elapsed(secs(60));
    for policy in [Policy::new(), timed, timed.max_attempts(3), timed.unlimited_attempts()] {
        assert_round_trips(&policy);
        assert_round_trips(&policy.backoff(Backoff::None).factor(1.5).base_delay(Duration::ZERO));
        assert_round_trips(&policy.factor(f64::INFINITY).max_delay(Duration::MAX));
    }
    let mut random = SmallRng::seed_from_u64(1);
    for bits in 0..64 {
        let wait =
            Duration::new(random.random::<u64>() >> bits, random.random_range(0..1_000_000_000));
        assert_round_trips(&Policy::new().base_delay(wait));
    }
}

#[test]
fn guards_come_back_the_same() {
    assert_round_trips(&CircuitBreaker::consecutive(7, Duration::MAX));
    assert_round_trips(&CircuitBreaker::failure_rate(0.25, 200, 40, millis(1500)));
    assert_round_trips(&CircuitBreaker::adaptive(1.1, secs(60), 30));
    assert_round_trips(&Bulkhead::new(16));
    for ratio in [0.0, 0.1, 1.0 / 3.0, 2.5] {
        assert_round_trips(&Budget::new(0, ratio).refill_every(millis(250)));
        assert_round_trips(&Budget::new(50, ratio).refill_every(Duration::MAX));
    }
}

#[test]
fn a_schedule_is_its_name() {
    assert_eq!(serde_json::to_string(&Backoff::EqualJitter).unwrap(), r#""equal_jitter""#);
    let read = |text| serde_json::from_str::<Backoff>(text).map_err(|error| error.to_string());
    assert_eq!(read(r#""EqualJitter""#), Ok(Backoff::EqualJitter));
    assert!(read("3").unwrap_err().contains("the schedule is 3: expected one of none, fixed"));
}

#[test]
fn nothing_is_written_that_cannot_be_read() {
    let capped = Policy::new().base_delay(secs(9)).max_delay(secs(2));
    for read in written_and_read(&capped) {
        assert!(read.delays().seed(1).eq(capped.delays().seed(1)));
    }
    for read in written_and_read(&Budget::new(u32::MAX, f64::INFINITY)) {
        assert_eq!(read.available(), u32::MAX - 1);
    }
    let error = serde_json::to_string(&CircuitBreaker::consecutive(1, Duration::ZERO)).unwrap_err();
    assert!(error.to_string().contains(r#"`cool_down` is "0s""#), "{error}");
}
