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

/// Each line is an option's name and type, how its value is read, an example of one, and the value
/// that it has when it stands alone, if it may.
macro_rules! options {
    ($($name:ident: $ty:ty = $parse:expr, $example:literal $(, or $alone:expr)?;)*) => {
        #[derive(Default)]
        pub struct Options {
            $(pub $name: Setting<$ty>,)*
            /// The value of `crate`.
            pub runtime: Setting<Path>,
        }

        impl Options {
            fn parse_value(&mut self, key: Ident, input: ParseStream<'_>) -> Result<()> {
                match key.to_string().as_str() {
                    $(stringify!($name) => {
                        let alone = None $(.or(Some($alone)))?;
                        Entry { key, input, example: $example }.set(&mut self.$name, $parse, alone)
                    })*
                    "crate" => Entry { key, input, example: "my_retry" }
                        .set(&mut self.runtime, values::crate_path, None),
                    _ => Err(names::unknown(&key, &[$(stringify!($name),)* "crate"])),
                }
            }
        }
    };
}

options! {
    max_attempts: Attempts = Attempts::parse, "5";
    backoff: Schedule = Schedule::parse, "\"full_jitter\"";
    base_delay: Time = Time::parse, "\"100ms\"";
    max_delay: Time = Time::parse, "\"20s\"";
    factor: Factor = Factor::parse, "2";
    max_elapsed: Time = Time::parse, "\"30s\"";
    max_retry_after: Time = Time::parse, "\"60s\"";
    reset_after: Time = Time::parse, "\"1m\"";
    policy: Expr = values::expression, "POLICY";
    with: Guard = Guard::parse, "RETRY";
    on: Filter = Filter::parse, "TransientError";
    except: Filter = Filter::parse, "MyError::NotFound";
    when: Hook = Hook::taking(&["error"]), "|error| ..";
    classify: Hook = Hook::taking(&["error"]), "|error| ..";
    until: Hook = Hook::taking(&["value"]), "|value| ..";
    attempt_timeout: Time = Time::parse, "\"2s\"";
    total_timeout: Time = Time::parse, "\"10s\"";
    breaker: Guard = Guard::parse, "BREAKER";
    budget: Guard = Guard::parse, "BUDGET", or Guard::Own;
    bulkhead: Guard = Guard::parse, "BULKHEAD";
    pacer: Guard = Guard::parse, "PACER", or Guard::Own;
    cost: Expr = values::expression, "tokens";
    hedge: Guard = Guard::parse, "HEDGE";
    on_retry: Hook = Hook::taking(&["error", "attempt"]), "|error, attempt| ..";
    on_give_up: Hook = Hook::taking(&["error", "attempt"]), "|error, attempt| ..";
    fallback: Hook = Hook::taking(&["error"]), "|error| ..";
    attempt: Ident = values::attempt_name, "attempt";
    keep: Vec<Ident> = values::argument_names, "offset";
    name: Expr = values::expression, "\"fetch\"";
    quiet: Expr = values::expression, "true", or syn::parse_quote!(true);
    log_error: Expr = values::expression, "true", or syn::parse_quote!(true);
    sleep: Hook = Hook::taking(&["wait"]), "my_timer";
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

    /// Whether the call has a pacer, or a `Retry` that may hold one.
    pub fn may_be_paced(&self) -> bool {
        self.pacer.is_some() || self.with.is_some()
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
}

/// An option whose name has been read.
struct Entry<'a> {
    key: Ident,
    input: ParseStream<'a>,
    example: &'a str,
}

impl Entry<'_> {
    fn set<T>(
        self,
        slot: &mut Setting<T>,
        parse: impl FnOnce(ParseStream<'_>) -> Result<T>,
        alone: Option<T>,
    ) -> Result<()> {
        let Self { key, input, example } = self;
        if slot.is_some() {
            let fix = match key.to_string().as_str() {
                "on" | "except" => "join the filters with `|`",
                "keep" => "list the arguments together: `keep = (a, b)`",
                _ => "remove one",
            };
            return Err(Error::new(key.span(), format!("`{key}` is given twice; {fix}")));
        }
        let has_equals = input.parse::<Token![=]>().is_ok();
        let value = match alone {
            Some(value) if !has_equals => value,
            _ if has_equals && !input.is_empty() && !input.peek(Token![,]) => parse(input)?,
            _ => {
                let problem = format!("`{key}` needs a value, as in `{key} = {example}`");
                return Err(Error::new(key.span(), problem));
            }
        };
        *slot = Some(Given { key, value });
        Ok(())
    }
}
