//! Mistakes that involve two options, or an option and the function.

use proc_macro2::Ident;
use syn::{Error, Result};

use super::{Filter, Given, Options, Time, key};

fn refuse(key: Option<&Ident>, problem: impl FnOnce(&Ident) -> String) -> Result<()> {
    key.map_or(Ok(()), |key| Err(Error::new(key.span(), problem(key))))
}

impl Options {
    pub fn validate(&self, is_async: bool) -> Result<()> {
        self.check_durations()?;
        if self.max_attempts.is_none() && self.policy.is_none() {
            refuse(key(&self.max_elapsed), |_| {
                "the default of 3 attempts would end the call long before `max_elapsed`; \
                 add `max_attempts = \"unlimited\"`, or a number"
                    .into()
            })?;
        }
        if let Some(Given { key, value: Filter::Everything }) = &self.except {
            return Err(Error::new(
                key.span(),
                "`except = _` would retry nothing; name the errors to leave out",
            ));
        }
        if !is_async {
            self.check_sync()?;
        }
        if cfg!(feature = "std") { Ok(()) } else { self.check_without_std() }
    }

    fn check_durations(&self) -> Result<()> {
        for limit in
            [&self.max_elapsed, &self.attempt_timeout, &self.total_timeout].into_iter().flatten()
        {
            match &limit.value {
                Time::Literal(duration, text) if duration.is_zero() => {
                    let problem = format!(
                        "a `{}` of zero leaves no time to work in; for no limit, remove it",
                        limit.key
                    );
                    return Err(Error::new(text.span(), problem));
                }
                _ => {}
            }
        }
        let [base, cap] =
            [&self.base_delay, &self.max_delay].map(|time| time.as_ref().map(|given| &given.value));
        match (base, cap) {
            (Some(Time::Literal(base, text)), Some(Time::Literal(cap, cap_text))) if base > cap => {
                Err(Error::new(
                    text.span(),
                    format!(
                        "`base_delay` is above the `max_delay` of \"{}\"; lower it, or raise the cap",
                        cap_text.value()
                    ),
                ))
            }
            _ => Ok(()),
        }
    }

    fn check_sync(&self) -> Result<()> {
        refuse(self.timeout(), |key| {
            format!(
                "`{key}` cancels a running attempt, which only an async function allows; \
                 use `max_elapsed` to stop retrying after a time, and set a timeout on the client itself"
            )
        })?;
        let awaiting = self.hooks().find(|hook| hook.value.is_async());
        refuse(awaiting.map(|hook| &hook.key), |key| {
            format!(
                "`{key}` is async, but the function is not; make the function `async`, or the closure sync"
            )
        })
    }

    fn check_without_std(&self) -> Result<()> {
        let guard = key(&self.breaker).or(key(&self.budget)).or(key(&self.bulkhead));
        refuse(key(&self.max_elapsed).or(self.timeout()).or(guard), |key| {
            format!("`{key}` needs the `std` feature of retry-runtime")
        })?;
        if self.sleep.is_none() {
            return Err(Error::new(
                proc_macro2::Span::call_site(),
                "without the `std` feature of retry-runtime there is no timer; add `sleep = ..`, a function that takes a `Duration`",
            ));
        }
        Ok(())
    }
}
