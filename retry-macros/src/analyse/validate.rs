//! Mistakes that involve two options, or an option and the code.

use proc_macro2::Ident;
use syn::{Error, Result};

use super::Call;
use crate::parse::{Filter, Given, Options, Time, key};

fn refuse(key: Option<&Ident>, problem: impl FnOnce(&Ident) -> String) -> Result<()> {
    key.map_or(Ok(()), |key| Err(Error::new(key.span(), problem(key))))
}

pub fn validate(call: &Call<'_>) -> Result<()> {
    check_durations(call.options)?;
    if let Some(Given { key, value: Filter::Everything }) = &call.options.except {
        let problem = "`except = _` would retry nothing; name the errors to leave out";
        return Err(Error::new(key.span(), problem));
    }
    refuse(key(&call.options.cost).filter(|_| !call.options.may_be_paced()), |_| {
        "`cost` is what a call counts as under a pacer, and this has none; add `pacer = ..` or `with = ..`".into()
    })?;
    if !call.is_async {
        check_sync(call)?;
    }
    refuse(awaiting_hook(call, "classify"), |_| {
        "`classify` cannot await; ask anything slow in `when = async |error| ..`".into()
    })?;
    if call.options.hedge.is_some() { check_hedge(call) } else { Ok(()) }
}

fn awaiting_hook<'a>(call: &Call<'a>, name: &str) -> Option<&'a Ident> {
    call.hook(name).filter(|hook| hook.is_async).map(|hook| hook.key)
}

fn check_durations(options: &Options) -> Result<()> {
    let Options { max_elapsed, attempt_timeout, total_timeout, reset_after, .. } = options;
    for limit in [max_elapsed, attempt_timeout, total_timeout, reset_after].into_iter().flatten() {
        match &limit.value {
            Time::Literal(duration, text) if duration.is_zero() => {
                let key = &limit.key;
                let effect = if key == "reset_after" {
                    "makes every failure the first, and so the call endless"
                } else {
                    "leaves no time to work in; for no limit, remove it"
                };
                return Err(Error::new(text.span(), format!("a `{key}` of zero {effect}")));
            }
            _ => {}
        }
    }
    let [base, cap] = [&options.base_delay, &options.max_delay]
        .map(|time| time.as_ref().map(|given| &given.value));
    match (base, cap) {
        (Some(Time::Literal(base, text)), Some(Time::Literal(cap, cap_text))) if base > cap => {
            let problem = format!(
                "`base_delay` is above the `max_delay` of \"{}\"; lower it, or raise the cap",
                cap_text.value()
            );
            Err(Error::new(text.span(), problem))
        }
        _ => Ok(()),
    }
}

fn check_sync(call: &Call<'_>) -> Result<()> {
    refuse(call.options.timeout(), |key| {
        format!(
            "`{key}` cancels a running attempt, which only async code allows; \
             use `max_elapsed` to stop retrying after a time, and set a timeout on the client itself"
        )
    })?;
    refuse(key(&call.options.hedge), |_| {
        "`hedge` runs two copies of an attempt at once, which only async code allows".into()
    })?;
    refuse(call.hooks.iter().find(|hook| hook.is_async).map(|hook| hook.key), |key| {
        format!(
            "`{key}` is async, but the code to retry is not; make that `async`, or the closure sync"
        )
    })
}

fn check_hedge(call: &Call<'_>) -> Result<()> {
    refuse(key(&call.options.keep), |_| {
        "`hedge` runs two copies of the body at once, so neither's changes can be kept; remove one of the two".into()
    })?;
    refuse(awaiting_hook(call, "when"), |_| {
        "beside `hedge`, `when` is asked while the other copy runs, so it cannot await".into()
    })
}
