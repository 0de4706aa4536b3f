//! A [`Retry`] as one table: a policy's keys, the timeouts, and a table for each guard.

use std::string::String;
use std::vec::Vec;

use super::breaker::{self, BREAKER};
use super::guards::{self, BUDGET, BULKHEAD, PACER};
use super::keys::Keys;
use super::policy;
use super::table::{Table, schema};
use super::value::{Setting, Value};
use crate::shared_settings::Retry;

static GUARDS: [(&str, &Keys); 4] = [
    ("breaker", &BREAKER.keys),
    ("budget", &BUDGET.keys),
    ("bulkhead", &BULKHEAD.keys),
    ("pacer", &PACER.keys),
];

schema! {
    RETRY: Retry =
        policy::keys!("attempt_timeout", "total_timeout", "breaker", "budget", "bulkhead", "pacer")
            .with_tables(&GUARDS);
    /// Reads a [`Policy`](crate::Policy)'s keys, `attempt_timeout`, `total_timeout`, and a table for each
    /// of `breaker`, `budget`, `bulkhead` and `pacer`. A guard that is left out is not used.
    read: build;
    /// Writes the settings that it has now, but for the name and `quiet`.
    write: settings;
}

fn settings(retry: &Retry) -> Vec<Setting> {
    let current = &retry.snapshot().settings;
    let mut settings = policy::settings(&current.policy);
    settings.extend([
        ("attempt_timeout", current.attempt_timeout.into()),
        ("total_timeout", current.total_timeout.into()),
        ("breaker", current.breaker.as_ref().map(breaker::settings).into()),
        ("budget", current.budget.as_ref().map(guards::budget_settings).into()),
        ("bulkhead", current.bulkhead.as_ref().map(guards::bulkhead_settings).into()),
        ("pacer", current.pacer.as_ref().map(guards::pacer_settings).into()),
    ]);
    settings
}

fn build(table: &mut Table) -> Result<Retry, String> {
    let mut retry = Retry::new(policy::build(table)?);
    let settings = retry.edit();
    settings.attempt_timeout = table.take("attempt_timeout", Value::positive_duration)?;
    settings.total_timeout = table.take("total_timeout", Value::positive_duration)?;
    settings.breaker = table.take_table("breaker", &BREAKER)?;
    settings.budget = table.take_table("budget", &BUDGET)?;
    settings.bulkhead = table.take_table("bulkhead", &BULKHEAD)?;
    settings.pacer = table.take_table("pacer", &PACER)?;
    Ok(retry)
}
