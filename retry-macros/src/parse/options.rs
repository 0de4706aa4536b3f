//! The options of `#[retry]` and `retrying!`.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Path, Result, Token};

use super::{Attempts, Factor, Filter, Guard, Hook, Part, Schedule, Time, names, values};

/// An option's value, with its name as written, for errors to point at.
pub struct Given<T> {
    pub key: Ident,
    pub value: T,
}

pub type Setting<T> = Option<Given<T>>;

#[expect(clippy::ref_option, reason = "to spare every caller an `as_ref`")]
pub fn key<T>(setting: &Setting<T>) -> Option<&Ident> {
    setting.as_ref().map(|given| &given.key)
}

#[derive(Default)]
pub struct Options {
    pub max_attempts: Setting<Attempts>,
    pub backoff: Setting<Schedule>,
    pub base_delay: Setting<Time>,
    pub max_delay: Setting<Time>,
    pub factor: Setting<Factor>,
    pub max_elapsed: Setting<Time>,
    pub max_retry_after: Setting<Time>,
    pub reset_after: Setting<Time>,
    pub policy: Setting<Expr>,
    pub with: Setting<Guard>,
    pub on: Setting<Filter>,
    pub except: Setting<Filter>,
    pub when: Setting<Hook>,
    pub classify: Setting<Hook>,
    pub until: Setting<Hook>,
    pub attempt_timeout: Setting<Time>,
    pub total_timeout: Setting<Time>,
    pub breaker: Setting<Guard>,
    pub budget: Setting<Guard>,
    pub bulkhead: Setting<Guard>,
    pub pacer: Setting<Guard>,
    pub cost: Setting<Expr>,
    pub hedge: Setting<Guard>,
    pub quiet: Setting<Expr>,
    pub on_retry: Setting<Hook>,
    pub on_give_up: Setting<Hook>,
    pub fallback: Setting<Hook>,
    pub attempt: Setting<Ident>,
    pub keep: Setting<Vec<Ident>>,
    pub name: Setting<Expr>,
    pub log_error: Setting<Expr>,
    pub sleep: Setting<Hook>,
    pub runtime: Setting<Path>,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut options = Self::default();
        while !input.is_empty() {
            options.parse_one(input)?;
        }
        Ok(options)
    }
}

impl Options {
    /// The first option that can end a call with a `RetryError`.
    pub fn retry_error_source(&self) -> Option<&Ident> {
        self.refusal_source().or(key(&self.until))
    }

    /// The first option that can refuse or cancel an attempt.
    pub fn refusal_source(&self) -> Option<&Ident> {
        let guard = key(&self.breaker).or(key(&self.bulkhead)).or(key(&self.pacer));
        key(&self.with).or(guard).or(self.timeout())
    }

    /// Whether an attempt may have a timer or a place in a bulkhead to hold.
    pub fn limits_attempts(&self) -> bool {
        self.with.is_some() || self.bulkhead.is_some() || self.timeout().is_some()
    }

    /// Whether the policy names no expression, and so can be a constant.
    pub fn is_policy_literal(&self) -> bool {
        let times = [&self.base_delay, &self.max_delay, &self.max_elapsed, &self.max_retry_after];
        let is_computed = self.policy.is_some()
            || self.with.is_some()
            || matches!(self.max_attempts, Some(Given { value: Attempts::Computed(_), .. }))
            || matches!(self.factor, Some(Given { value: Factor::Computed(_), .. }))
            || times.into_iter().flatten().any(|time| matches!(time.value, Time::Computed(_)));
        !is_computed
    }

    /// The parts of `on` that name types, and not patterns.
    pub fn types_in_on(&self) -> impl Iterator<Item = &Part> {
        Filter::parts(self.on.as_ref()).iter().filter(|part| part.pattern.is_none())
    }

    /// Whether `on` may name `NotApplied`, under whatever name it is imported.
    pub fn may_guard_a_write(&self) -> bool {
        self.types_in_on().any(|part| !part.label.ends_with("TransientError"))
    }

    pub fn timeout(&self) -> Option<&Ident> {
        key(&self.attempt_timeout).or(key(&self.total_timeout))
    }

    pub fn hooks(&self) -> impl Iterator<Item = &Given<Hook>> {
        let Self { classify, when, until, on_retry, on_give_up, fallback, sleep, .. } = self;
        [classify, when, until, on_retry, on_give_up, fallback, sleep].into_iter().flatten()
    }

    /// The value of `backoff`, if it is an expression and not a name.
    pub fn computed_schedule(&self) -> Option<&Expr> {
        match &self.backoff.as_ref()?.value {
            Schedule::Computed(schedule) => Some(schedule),
            Schedule::Named(_) => None,
        }
    }

    pub fn guards(&self) -> impl Iterator<Item = &Given<Guard>> {
        [&self.breaker, &self.budget, &self.bulkhead, &self.pacer, &self.hedge]
            .into_iter()
            .flatten()
    }

    pub fn first_needing_std(&self) -> Option<&Ident> {
        let time = key(&self.max_elapsed).or(key(&self.reset_after)).or(self.timeout());
        time.or(key(&self.with)).or(self.guards().next().map(|guard| &guard.key))
    }

    pub fn runtime_path(&self) -> TokenStream {
        let written = self.runtime.as_ref().map(|path| path.value.to_token_stream());
        written.unwrap_or_else(|| code!(::retry_runtime))
    }

    /// Reads one option, and the comma after it.
    pub(super) fn parse_one(&mut self, input: ParseStream<'_>) -> Result<()> {
        let key = Ident::parse_any(input).map_err(|_| {
            input.error("expected an option's name, as in `#[retry(max_attempts = 5)]`")
        })?;
        self.parse_value(key, input)?;
        if !input.is_empty() {
            input
                .parse::<Token![,]>()
                .map_err(|_| input.error("expected a comma between options"))?;
        }
        Ok(())
    }

    fn parse_value(&mut self, key: Ident, input: ParseStream<'_>) -> Result<()> {
        let entry = Entry { key, input };
        match entry.key.to_string().as_str() {
            "max_attempts" => entry.set(&mut self.max_attempts, Attempts::parse),
            "backoff" => entry.set(&mut self.backoff, Schedule::parse),
            "base_delay" => entry.set(&mut self.base_delay, Time::parse),
            "max_delay" => entry.set(&mut self.max_delay, Time::parse),
            "factor" => entry.set(&mut self.factor, Factor::parse),
            "max_elapsed" => entry.set(&mut self.max_elapsed, Time::parse),
            "max_retry_after" => entry.set(&mut self.max_retry_after, Time::parse),
            "reset_after" => entry.set(&mut self.reset_after, Time::parse),
            "policy" => entry.set(&mut self.policy, values::expression),
            "with" => entry.set(&mut self.with, Guard::parse),
            "on" => entry.set(&mut self.on, Filter::parse),
            "except" => entry.set(&mut self.except, Filter::parse),
            "when" => entry.set(&mut self.when, |input| Hook::parse(input, &["error"])),
            "classify" => entry.set(&mut self.classify, |input| Hook::parse(input, &["error"])),
            "until" => entry.set(&mut self.until, |input| Hook::parse(input, &["value"])),
            "attempt_timeout" => entry.set(&mut self.attempt_timeout, Time::parse),
            "total_timeout" => entry.set(&mut self.total_timeout, Time::parse),
            "breaker" => entry.set(&mut self.breaker, Guard::parse),
            "budget" => entry.set_or(&mut self.budget, Guard::parse, Guard::Own),
            "bulkhead" => entry.set(&mut self.bulkhead, Guard::parse),
            "pacer" => entry.set_or(&mut self.pacer, Guard::parse, Guard::Own),
            "cost" => entry.set(&mut self.cost, values::expression),
            "hedge" => entry.set(&mut self.hedge, Guard::parse),
            "quiet" => entry.set_flag(&mut self.quiet),
            "on_retry" => {
                entry.set(&mut self.on_retry, |input| Hook::parse(input, &["error", "attempt"]))
            }
            "on_give_up" => {
                entry.set(&mut self.on_give_up, |input| Hook::parse(input, &["error", "attempt"]))
            }
            "fallback" => entry.set(&mut self.fallback, |input| Hook::parse(input, &["error"])),
            "attempt" => entry.set(&mut self.attempt, values::attempt_name),
            "keep" => entry.set(&mut self.keep, values::argument_names),
            "name" => entry.set(&mut self.name, values::expression),
            "log_error" => entry.set_flag(&mut self.log_error),
            "sleep" => entry.set(&mut self.sleep, |input| Hook::parse(input, &["wait"])),
            "crate" => entry.set(&mut self.runtime, values::crate_path),
            _ => Err(names::unknown(&entry.key)),
        }
    }
}

/// An option whose name has been read.
struct Entry<'a> {
    key: Ident,
    input: ParseStream<'a>,
}

impl Entry<'_> {
    fn set<T>(
        self,
        slot: &mut Setting<T>,
        parse: impl FnOnce(ParseStream<'_>) -> Result<T>,
    ) -> Result<()> {
        self.ensure_first(slot.is_none())?;
        let has_equals = self.input.parse::<Token![=]>().is_ok();
        if !has_equals || self.input.is_empty() || self.input.peek(Token![,]) {
            return Err(names::missing_value(&self.key));
        }
        *slot = Some(Given { value: parse(self.input)?, key: self.key });
        Ok(())
    }

    /// An option that may stand alone, and then has the value `bare`.
    fn set_or<T>(
        self,
        slot: &mut Setting<T>,
        parse: impl FnOnce(ParseStream<'_>) -> Result<T>,
        bare: T,
    ) -> Result<()> {
        if self.input.peek(Token![=]) {
            return self.set(slot, parse);
        }
        self.ensure_first(slot.is_none())?;
        *slot = Some(Given { value: bare, key: self.key });
        Ok(())
    }

    fn set_flag(self, slot: &mut Setting<Expr>) -> Result<()> {
        self.set_or(slot, values::expression, syn::parse_quote!(true))
    }

    fn ensure_first(&self, is_first: bool) -> Result<()> {
        if is_first {
            return Ok(());
        }
        let fix = match self.key.to_string().as_str() {
            "on" | "except" => "join the filters with `|`",
            "keep" => "list the arguments together: `keep = (a, b)`",
            _ => "remove one",
        };
        Err(Error::new(self.key.span(), format!("`{}` is given twice; {fix}", self.key)))
    }
}
