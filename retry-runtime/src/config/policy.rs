//! A [`Policy`] from a table with the attribute's names.

use std::format;
use std::string::String;

use serde::{Deserialize, Deserializer};

use super::table::{Schema, Table};
use super::value::{Problem, Value};
use crate::{Backoff, Policy};

const SCHEDULES: &[(&str, Backoff)] = &[
    ("none", Backoff::None),
    ("fixed", Backoff::Fixed),
    ("linear", Backoff::Linear),
    ("fibonacci", Backoff::Fibonacci),
    ("exponential", Backoff::Exponential),
    ("exponential_jitter", Backoff::ExponentialJitter),
    ("full_jitter", Backoff::FullJitter),
    ("equal_jitter", Backoff::EqualJitter),
    ("decorrelated_jitter", Backoff::DecorrelatedJitter),
];

/// Reads the keys `max_attempts`, `backoff`, `base_delay`, `max_delay`, `factor`, `max_elapsed` and
/// `max_retry_after`, spelt as in the attribute. An omitted key takes its default.
impl<'de> Deserialize<'de> for Policy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let keys = &[
            "max_attempts",
            "backoff",
            "base_delay",
            "max_delay",
            "factor",
            "max_elapsed",
            "max_retry_after",
        ];
        Schema { what: "retry", keys, build }.read(deserializer)
    }
}

fn build(table: &mut Table) -> Result<Policy, String> {
    let max_attempts = table.take("max_attempts", attempts)?;
    let base_delay = table.take("base_delay", Value::duration)?;
    let max_delay = table.take("max_delay", Value::duration)?;
    let max_elapsed = table.take("max_elapsed", Value::positive_duration)?;
    if let Some((base, cap)) = base_delay.zip(max_delay).filter(|(base, cap)| base > cap) {
        return Err(format!("`base_delay` ({base:?}) is above `max_delay` ({cap:?})"));
    }
    let defaults = Policy::new();
    Ok(Policy {
        max_attempts: max_attempts.and_then(std::num::NonZeroU32::new),
        backoff: table
            .take("backoff", |value| value.one_of(SCHEDULES))?
            .unwrap_or(defaults.backoff),
        base_delay: base_delay.unwrap_or(defaults.base_delay),
        max_delay,
        factor: table.take("factor", Value::multiplier)?.unwrap_or(defaults.factor),
        max_elapsed,
        max_retry_after: table
            .take("max_retry_after", Value::duration)?
            .unwrap_or(defaults.max_retry_after),
    })
}

fn attempts(value: &Value) -> Result<u32, Problem> {
    let unlimited = value.one_of(&[("unlimited", crate::backoff::policy::UNLIMITED)]);
    unlimited
        .or_else(|_| value.count())
        .map_err(|problem| format!("{problem}, or \"unlimited\"").into())
}
