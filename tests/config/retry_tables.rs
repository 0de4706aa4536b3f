//! A `Retry`, with a table for each guard.

use retry_runtime::{Pacer, Retry};

use super::round_trips::assert_round_trips;
use super::{
    Budget, Bulkhead, CircuitBreaker, Deserialize, Policy, assert_reads, assert_refused, secs,
};

fn everything() -> Retry {
    Retry::new(Policy::new().max_attempts(5))
        .attempt_timeout(secs(2))
        .total_timeout(secs(10))
        .breaker(CircuitBreaker::consecutive(7, secs(30)))
        .budget(Budget::standard())
        .bulkhead(Bulkhead::new(16))
        .pacer(Pacer::at_most(600, secs(60)))
}

const EVERYTHING: &str = r#"
    max_attempts = 5
    attemptTimeout = "2s"
    total-timeout = "10s"
    bulkhead = { limit = "16" }
    pacer = { atMost = 600, period = "1m" }

    [Breaker]
    FAILURES = 7

    [budget]
"#;

#[test]
fn one_table_holds_it_all() {
    let read: Retry = toml::from_str(EVERYTHING).unwrap();
    assert_eq!(format!("{read:?}"), format!("{:?}", everything()));
    assert_round_trips(&everything());
    assert_reads(&[], &Retry::default());
}

#[test]
fn it_can_be_flattened_beside_other_keys() {
    #[derive(Deserialize)]
    struct Service {
        url: String,
        #[serde(flatten)]
        retry: Retry,
    }
    let Service { url, retry } = toml::from_str(&format!("url = 'db'\n{EVERYTHING}")).unwrap();
    assert_eq!((url.as_str(), format!("{retry:?}")), ("db", format!("{:?}", everything())));
    assert!(toml::from_str::<Service>("url = 'db'\nattempt_timout = '2s'").is_err());
}

#[test]
fn a_null_guard_is_no_guard() {
    let read: Retry = serde_yaml_ng::from_str("breaker:\nbudget: null").unwrap();
    assert_eq!(format!("{read:?}"), format!("{:?}", Retry::default()));
}

#[test]
fn an_empty_table_is_a_pacer_that_learns() {
    let learning = Retry::default().pacer(Pacer::new());
    assert_reads(&[("pacer", "{}")], &learning);
    assert_round_trips(&learning);
    assert_round_trips(&Pacer::new());
    assert_round_trips(&Pacer::at_most(1, secs(5)));
}

#[test]
fn a_ceiling_needs_both_its_keys() {
    assert_refused::<Pacer>(&[("at_most", "10")], "`at_most` needs a `period`");
    assert_refused::<Pacer>(&[("period", r#""1s""#)], "`period` needs `at_most`");
    assert_refused::<Pacer>(&[("at_most", "0"), ("period", r#""1s""#)], "`at_most` is 0");
    assert_refused::<Pacer>(&[("at_most", "1"), ("period", r#""0s""#)], "above zero");
}

#[test]
fn a_burst_needs_a_ceiling_and_is_written_only_if_it_is_set() {
    let ceiling = || Pacer::at_most(10, secs(1));
    let with_burst = |burst| [("at_most", "10"), ("period", r#""1s""#), ("Burst", burst)];
    assert_reads(&with_burst("25"), &ceiling().burst(25));
    assert_reads(&with_burst("1"), &ceiling());
    assert_refused::<Pacer>(&with_burst("0"), "`burst` is 0");
    assert_refused::<Pacer>(&[("burst", "5")], "`burst` needs `at_most` and `period`");
    for burst in [0, 1, 2, u32::MAX - 1] {
        assert_round_trips(&ceiling().burst(burst));
        assert_round_trips(&Retry::default().pacer(ceiling().burst(burst)));
    }
    assert_eq!(toml::to_string(&ceiling()).unwrap(), "at_most = 10\nperiod = \"1s\"\n");
}

#[test]
fn a_mistake_names_its_guard_and_its_key() {
    assert_refused::<Retry>(&[("attempt_timeout", "2")], "`attempt_timeout` is 2: it has no unit");
    assert_refused::<Retry>(&[("total_timeout", r#""0s""#)], "above zero");
    assert_refused::<Retry>(&[("budget", "true")], "a table of settings for `budget`");
    assert_refused::<Retry>(&[("bulkhead", "{}")], "in `bulkhead`, a bulkhead needs a `limit`");
    for (table, complaint) in [
        ("failures = 0", "in `breaker`, `failures` is 0"),
        ("failure = 3", "unknown field `failure`"),
        ("max_attempts = 3", "unknown field `max_attempts`"),
    ] {
        let error = toml::from_str::<Retry>(&format!("[breaker]\n{table}")).unwrap_err();
        assert!(error.message().contains(complaint), "{error}");
    }
}
