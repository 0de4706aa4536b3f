//! A [`Policy`] from a table with the attribute's names.

use std::num::NonZeroU32;
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, vec};

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::table::{Table, schema};
use super::value::{Problem, Setting, Value};
use crate::backoff::policy::UNLIMITED;
use crate::backoff::{Backoff, Policy};

/// A policy's keys, and those given.
macro_rules! keys {
    ($($more:literal),*) => {
        super::keys::Keys::new(&[
            "max_attempts", "backoff", "base_delay", "max_delay", "factor", "max_elapsed",
            "max_retry_after", $($more),*
        ])
    };
}
pub(super) use keys;

schema! {
    POLICY: Policy = keys!();
    /// Reads the keys `max_attempts`, `backoff`, `base_delay`, `max_delay`, `factor`, `max_elapsed` and
    /// `max_retry_after`, with values as in the attribute. An omitted key takes its default.
    read: build;
    /// Leaves out `max_attempts`, `max_delay` and `max_elapsed` unless they were set.
    write: settings;
}

pub(super) fn settings(policy: &Policy) -> Vec<Setting> {
    let max_attempts = policy.max_attempts.map(|limit| match limit.get() {
        UNLIMITED => Value::from("unlimited"),
        count => count.into(),
    });
    vec![
        ("max_attempts", max_attempts.into()),
        ("backoff", Value::Text(policy.backoff.to_string())),
        ("base_delay", policy.base_delay.min(policy.get_max_delay()).into()),
        ("max_delay", policy.max_delay.into()),
        ("factor", policy.factor.into()),
        ("max_elapsed", policy.max_elapsed.into()),
        ("max_retry_after", policy.max_retry_after.into()),
    ]
}

/// Reads a name, as [`FromStr`](core::str::FromStr) does.
impl<'de> Deserialize<'de> for Backoff {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        schedule(&value)
            .map_err(|problem| Error::custom(format!("the schedule is {value}: {problem}")))
    }
}

impl Serialize for Backoff {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

pub(super) fn build(table: &mut Table) -> Result<Policy, String> {
    let max_attempts = table.take("max_attempts", attempts)?;
    let base_delay = table.take("base_delay", Value::duration)?;
    let max_delay = table.take("max_delay", Value::duration)?;
    let max_elapsed = table.take("max_elapsed", Value::positive_duration)?;
    if let Some((base, cap)) = base_delay.zip(max_delay).filter(|(base, cap)| base > cap) {
        return Err(format!("`base_delay` ({base:?}) is above `max_delay` ({cap:?})"));
    }
    let defaults = Policy::new();
    Ok(Policy {
        max_attempts: max_attempts.and_then(NonZeroU32::new),
        backoff: table.take("backoff", schedule)?.unwrap_or(defaults.backoff),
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
    if value.is_word("unlimited") {
        return Ok(UNLIMITED);
    }
    value.count().map_err(|problem| format!("{problem}, or \"unlimited\"").into())
}

fn schedule(value: &Value) -> Result<Backoff, Problem> {
    value.text().parse::<Backoff>().map_err(|error| error.to_string().into())
}
