//! A [`CircuitBreaker`] as a table with the names of its constructor's parameters.

use std::string::String;
use std::time::Duration;
use std::vec::Vec;
use std::{format, vec};

use super::keys::Keys;
use super::table::{Table, schema};
use super::value::{Setting, Value};
use crate::guards::{CircuitBreaker, Rule};

type Build = fn(&mut Table) -> Result<CircuitBreaker, String>;

const RULES: &[(&str, Build)] =
    &[("consecutive", consecutive), ("failure_rate", failure_rate), ("adaptive", adaptive)];
const DEFAULT_MIN_CALLS: u32 = 20;

schema! {
    BREAKER: CircuitBreaker =
        Keys::new(&["rule", "failures", "cool_down", "rate", "window", "min_calls", "multiplier"]);
    /// Reads `rule`, and the parameters of that rule's constructor.
    ///
    /// | `rule` | Keys, with their defaults |
    /// |---|---|
    /// | `"consecutive"`, the default | `failures = 5`, `cool_down = "30s"` |
    /// | `"failure_rate"` | `rate = 0.5`, `window = 100`, `min_calls = 20`, `cool_down = "30s"` |
    /// | `"adaptive"` | `multiplier = 2`, `window = "2m"`, `min_calls = 20` |
    read: breaker;
    /// Writes the rule and its parameters, and neither the name nor the state.
    write: settings;
}

pub(super) fn settings(breaker: &CircuitBreaker) -> Vec<Setting> {
    match breaker.rule {
        Rule::Consecutive { failures, cool_down } => vec![
            ("rule", "consecutive".into()),
            ("failures", failures.into()),
            ("cool_down", cool_down.into()),
        ],
        Rule::FailureRate { rate, window, min_calls, cool_down } => vec![
            ("rule", "failure_rate".into()),
            ("rate", rate.into()),
            ("window", window.into()),
            ("min_calls", min_calls.into()),
            ("cool_down", cool_down.into()),
        ],
        Rule::Adaptive { multiplier, window, min_calls } => vec![
            ("rule", "adaptive".into()),
            ("multiplier", multiplier.into()),
            ("window", window.into()),
            // With no call in the window nothing is shed, so 0 is the same as 1.
            ("min_calls", min_calls.max(1).into()),
        ],
    }
}

fn breaker(table: &mut Table) -> Result<CircuitBreaker, String> {
    let breaker = table.take("rule", |value| value.one_of(RULES))?.unwrap_or(consecutive)(table)?;
    match table.first_left() {
        Some(key) => Err(format!(
            "`{key}` belongs to another `rule`; unless one is given, the rule is \"consecutive\""
        )),
        None => Ok(breaker),
    }
}

fn cool_down(table: &mut Table) -> Result<Duration, String> {
    Ok(table.take("cool_down", Value::positive_duration)?.unwrap_or(Duration::from_secs(30)))
}

fn consecutive(table: &mut Table) -> Result<CircuitBreaker, String> {
    Ok(CircuitBreaker::consecutive(
        table.take("failures", Value::count)?.unwrap_or(5),
        cool_down(table)?,
    ))
}

fn failure_rate(table: &mut Table) -> Result<CircuitBreaker, String> {
    let share = |value: &Value| {
        value.number_in(
            f64::MIN_POSITIVE..=1.0,
            "expected a share above 0 and up to 1, such as 0.5 for half",
        )
    };
    let rate = table.take("rate", share)?.unwrap_or(0.5);
    let window = table.take("window", Value::count)?.unwrap_or(100);
    let min_calls = table.take("min_calls", Value::count)?.unwrap_or(DEFAULT_MIN_CALLS.min(window));
    if min_calls > window {
        return Err(format!(
            "`min_calls` ({min_calls}) is more than the `window` holds ({window})"
        ));
    }
    Ok(CircuitBreaker::failure_rate(rate, window, min_calls, cool_down(table)?))
}

fn adaptive(table: &mut Table) -> Result<CircuitBreaker, String> {
    Ok(CircuitBreaker::adaptive(
        table.take("multiplier", Value::multiplier)?.unwrap_or(2.0),
        table.take("window", Value::positive_duration)?.unwrap_or(Duration::from_secs(120)),
        table.take("min_calls", Value::count)?.unwrap_or(DEFAULT_MIN_CALLS),
    ))
}
