//! A [`Budget`], a [`Bulkhead`] or a [`Pacer`] as a table with the names of its constructor's parameters.

use std::string::String;
use std::time::Duration;
use std::vec::Vec;
use std::{format, vec};

use super::keys::Keys;
use super::table::{Table, schema};
use super::value::{Problem, Setting, Value};
use crate::guards::{Budget, Bulkhead, Pacer};

schema! {
    BUDGET: Budget = Keys::new(&["capacity", "ratio", "refill_every"]);
    /// Reads `capacity` (10 by default), `ratio` (0.1) and `refill_every` (`"10s"`; or `"never"`).
    read: budget;
    /// Writes the settings, and not the tokens left.
    write: budget_settings;
}

pub(super) fn budget_settings(budget: &Budget) -> Vec<Setting> {
    let period = match budget.refill_every {
        Duration::MAX => Value::from("never"),
        period => period.into(),
    };
    vec![
        ("capacity", budget.capacity.into()),
        ("ratio", budget.ratio().into()),
        ("refill_every", period),
    ]
}

fn budget(table: &mut Table) -> Result<Budget, String> {
    let ratio = |value: &Value| {
        value.number_in(0.0..=f64::MAX, "expected the tokens that a success earns, such as 0.1")
    };
    let defaults = Budget::standard();
    let budget = Budget::new(
        table.take("capacity", |value| value.count_from(0))?.unwrap_or(defaults.capacity),
        table.take("ratio", ratio)?.unwrap_or(defaults.ratio()),
    );
    Ok(budget.refill_every(table.take("refill_every", period)?.unwrap_or(defaults.refill_every)))
}

fn period(value: &Value) -> Result<Duration, Problem> {
    if value.is_word("never") {
        return Ok(Duration::MAX);
    }
    value.positive_duration().map_err(|problem| format!("{problem}, or \"never\"").into())
}

schema! {
    BULKHEAD: Bulkhead = Keys::new(&["limit"]);
    /// Reads `limit`, which has no default.
    read: bulkhead;
    write: bulkhead_settings;
}

pub(super) fn bulkhead_settings(bulkhead: &Bulkhead) -> Vec<Setting> {
    vec![("limit", u32::try_from(bulkhead.limit).unwrap_or(u32::MAX).into())]
}

fn bulkhead(table: &mut Table) -> Result<Bulkhead, String> {
    let limit = table.take("limit", Value::count)?.ok_or("a bulkhead needs a `limit`")?;
    Ok(Bulkhead::new(limit.try_into().unwrap_or(usize::MAX)))
}

schema! {
    PACER: Pacer = Keys::new(&["at_most", "period", "burst"]);
    /// Reads `at_most` and `period`, which go together, and `burst`. An empty table is a pacer with no ceiling.
    read: pacer;
    /// Writes the ceiling, and not the rate that has been learned.
    write: pacer_settings;
}

pub(super) fn pacer_settings(pacer: &Pacer) -> Vec<Setting> {
    let Some(ceiling) = pacer.ceiling else { return vec![] };
    let mut settings = vec![("at_most", ceiling.calls.into()), ("period", ceiling.period.into())];
    settings.extend((ceiling.burst > 1).then(|| ("burst", ceiling.burst.into())));
    settings
}

fn pacer(table: &mut Table) -> Result<Pacer, String> {
    let burst = table.take("burst", Value::count)?;
    match (table.take("at_most", Value::count)?, table.take("period", Value::positive_duration)?) {
        (Some(calls), Some(period)) => Ok(Pacer::at_most(calls, period).burst(burst.unwrap_or(1))),
        (None, None) if burst.is_some() => {
            Err("a pacer's `burst` needs `at_most` and `period`".into())
        }
        (None, None) => Ok(Pacer::new()),
        (Some(_), None) => Err("a pacer's `at_most` needs a `period`, such as \"1s\"".into()),
        (None, Some(_)) => Err("a pacer's `period` needs `at_most`, the calls in it".into()),
    }
}
