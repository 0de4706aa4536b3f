use serde::{Deserialize, Serialize};

use super::{Budget, CircuitBreaker, Policy, assert_refused, read, secs};

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Service {
    url: String,
    #[serde(flatten)]
    retry: Policy,
    #[serde(flatten)]
    breaker: CircuitBreaker,
    #[serde(flatten)]
    budget: Budget,
}

const URL: (&str, &str) = ("url", r#""/search""#);

#[test]
fn each_takes_its_own_keys() {
    let expected = Service {
        url: "/search".into(),
        retry: Policy::new().max_attempts(5),
        breaker: CircuitBreaker::consecutive(5, secs(9)),
        budget: Budget::new(7, 0.1),
    };
    let pairs = [URL, ("maxAttempts", "5"), ("cool-down", r#""9s""#), ("capacity", "7")];
    super::assert_reads(&pairs, &expected);
    super::round_trips::assert_round_trips(&expected);
}

#[test]
fn a_mistake_is_still_an_error() {
    assert_refused::<Service>(&[URL, ("max_atempts", "5")], "unknown field `max_atempts`");
    assert_refused::<Service>(&[URL, ("max_attempts", "0")], "`max_attempts` is 0");
}

#[test]
fn a_common_slip_is_an_error_without_deny_unknown_fields() {
    #[derive(Debug, Deserialize)]
    struct Loose {
        #[serde(flatten)]
        _retry: Policy,
    }
    for key in
        ["max_atempts", "max_attempt", "maxAttemtps", "base_dellay", "max_retries", "max-retries"]
    {
        assert_refused::<Loose>(&[(key, "5")], &format!("unknown field `{key}`"));
    }
}

#[test]
fn an_optional_policy_survives_a_key_of_someone_else() {
    #[derive(Deserialize)]
    struct Loose {
        #[serde(flatten)]
        retry: Option<Policy>,
    }
    for loose in read::<Loose>(&[("MAX_ATTEMPTS", "5"), ("other", "1")]) {
        assert_eq!(loose.unwrap().retry, Some(Policy::new().max_attempts(5)));
    }
}
