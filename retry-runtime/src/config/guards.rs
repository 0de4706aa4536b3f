//! The guards, from tables with the names of their constructors' parameters.

use std::format;
use std::string::String;
use std::time::Duration;

use serde::{Deserialize, Deserializer};

use super::table::{Schema, Table};
use super::value::Value;
use crate::{Budget, Bulkhead, CircuitBreaker};

type Build = fn(&mut Table) -> Result<CircuitBreaker, String>;

const RULES: &[(&str, Build)] =
    &[("consecutive", consecutive), ("failure_rate", failure_rate), ("adaptive", adaptive)];
const DEFAULT_MIN_CALLS: u32 = 20;

/// Reads `rule`, and the parameters of that rule's constructor.
///
/// | `rule` | Keys, with their defaults |
/// |---|---|
/// | `"consecutive"`, the default | `failures = 5`, `cool_down = "30s"` |
/// | `"failure_rate"` | `rate = 0.5`, `window = 100`, `min_calls = 20`, `cool_down = "30s"` |
/// | `"adaptive"` | `multiplier = 2`, `window = "2m"`, `min_calls = 20` |
impl<'de> Deserialize<'de> for CircuitBreaker {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let keys = &["rule", "failures", "cool_down", "rate", "window", "min_calls", "multiplier"];
        Schema { what: "circuit breaker", keys, build: breaker }.read(deserializer)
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

/// Reads `capacity` (10 by default) and `ratio` (0.1).
impl<'de> Deserialize<'de> for Budget {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let build = |table: &mut Table| {
            let ratio = |value: &Value| {
                value.number_in(
                    0.0..=f64::MAX,
                    "expected the tokens that a success earns, such as 0.1",
                )
            };
            Ok(Self::new(
                table.take("capacity", |value| value.count_from(0))?.unwrap_or(10),
                table.take("ratio", ratio)?.unwrap_or(0.1),
            ))
        };
        Schema { what: "budget", keys: &["capacity", "ratio"], build }.read(deserializer)
    }
}

/// Reads `limit`, which has no default.
impl<'de> Deserialize<'de> for Bulkhead {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let build = |table: &mut Table| {
            let limit = table.take("limit", Value::count)?.ok_or("a bulkhead needs a `limit`")?;
            Ok(Self::new(limit.try_into().unwrap_or(usize::MAX)))
        };
        Schema { what: "bulkhead", keys: &["limit"], build }.read(deserializer)
    }
}
