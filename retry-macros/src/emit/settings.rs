//! The options' values, each evaluated once a call.
//!
//! A literal or a constant is written where it is needed, which is mostly after a failure. Any
//! other expression is evaluated into a local when the call begins, while the arguments are still
//! as the caller passed them.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::ToTokens;
use syn::Expr;

use super::Context;
use super::guards::Guards;
use crate::analyse::Bindings;
use crate::parse::{Attempts, Factor, Given, Hook, Schedule, Time, is_constant, place_root};
use crate::tokens::{ascribed, ends, local};

pub struct Settings {
    /// The statements that set the locals.
    pub evaluated: TokenStream,
    pub name: TokenStream,
    pub policy: TokenStream,
    pub attempt_timeout: Option<TokenStream>,
    pub total_timeout: Option<TokenStream>,
    pub log_error: Option<TokenStream>,
    pub guards: Guards,
}

#[derive(Default)]
pub struct Locals(Vec<TokenStream>);

/// The local that holds an option's value.
pub fn local_for(key: &Ident) -> Ident {
    local(&format!("__{key}"))
}

impl Locals {
    pub fn push(&mut self, statement: TokenStream) {
        self.0.push(statement);
    }

    /// `converted` is `written` in the type that the runtime takes.
    fn value(&mut self, key: &Ident, written: &Expr, converted: TokenStream) -> TokenStream {
        if is_constant(written) {
            return converted;
        }
        let name = local_for(key);
        self.push(code!(let #name = #converted;));
        name.into_token_stream()
    }

    fn typed(&mut self, key: &Ident, written: &Expr, ty: &TokenStream) -> TokenStream {
        self.value(key, written, ascribed(written, ty))
    }

    fn time(&mut self, time: &Given<Time>) -> TokenStream {
        match &time.value {
            Time::Literal(duration, _) => {
                let (seconds, nanos) = (duration.as_secs(), duration.subsec_nanos());
                code!(__retry::Duration::new(#seconds, #nanos))
            }
            Time::Computed(written) => self.typed(&time.key, written, &code!(__retry::Duration)),
        }
    }
}

impl Settings {
    pub fn new(context: Context<'_>, bindings: &Bindings<'_>) -> Self {
        let options = context.options;
        let mut locals = Locals::default();
        let policy = policy(context, &mut locals);
        let name = match &options.name {
            Some(name) => locals.typed(&name.key, &name.value, &code!(&'static __retry::str)),
            None => code!(__retry::type_name::<__RetrySite>()),
        };
        let attempt_timeout = options.attempt_timeout.as_ref().map(|time| locals.time(time));
        let total_timeout = options.total_timeout.as_ref().map(|time| locals.time(time));
        let log_error = options
            .log_error
            .as_ref()
            .map(|flag| locals.typed(&flag.key, &flag.value, &code!(__retry::bool)));
        let guards = Guards::new(context, bindings, &mut locals);

        // These two may move an argument, so they come after every option that may read it.
        if let Some(schedule) = options.computed_schedule() {
            locals
                .push(code!(let mut __schedule = __retry::IntoSchedule::into_schedule(#schedule);));
        }
        for Given { key, value } in options.hooks() {
            match value {
                Hook::Function(function) if place_root(function).is_none() => {
                    let name = local_for(key);
                    locals.push(code!(let mut #name = #function;));
                }
                _ => {}
            }
        }

        Self {
            evaluated: locals.0.into_iter().collect(),
            name,
            policy,
            attempt_timeout,
            total_timeout,
            log_error,
            guards,
        }
    }
}

/// `POLICY.max_attempts(5).base_delay(..)`
fn policy(context: Context<'_>, locals: &mut Locals) -> TokenStream {
    let options = context.options;
    let mut policy = match &options.policy {
        Some(Given { key, value }) => {
            let borrowed = borrow(value);
            locals.value(key, value, code!(__retry::policy(#borrowed)))
        }
        None => code!(__retry::Policy::new()),
    };
    if let Some(Given { key, value }) = &options.max_attempts {
        policy.extend(match value {
            Attempts::Count(count) => code!(.max_attempts(#count)),
            Attempts::Unlimited => code!(.unlimited_attempts()),
            Attempts::Computed(written) => {
                let count =
                    locals.value(key, written, code!(__retry::AttemptCount::count(#written)));
                code!(.max_attempts(#count))
            }
        });
    }
    if let Some(Given { value: Schedule::Named(variant), .. }) = &options.backoff {
        policy.extend(code!(.backoff(__retry::Backoff::#variant)));
    }
    if let Some(Given { key, value }) = &options.factor {
        let factor = match value {
            Factor::Literal(factor) => Literal::f64_suffixed(*factor).into_token_stream(),
            Factor::Computed(written) => {
                locals.value(key, written, code!(__retry::Into::<__retry::f64>::into(#written)))
            }
        };
        policy.extend(code!(.factor(#factor)));
    }
    let times =
        [&options.base_delay, &options.max_delay, &options.max_elapsed, &options.max_retry_after];
    for time in times.into_iter().flatten() {
        let (method, duration) = (local(&time.key.to_string()), locals.time(time));
        policy.extend(code!(.#method(#duration)));
    }
    policy
}

/// `&(value)`, with a wrong type reported at the value.
pub fn borrow(value: &dyn ToTokens) -> TokenStream {
    let (first, last) = ends(value);
    let (ampersand, parenthesised) = (code_at!(first=> &), code_at!(last=> (#value)));
    code!(#ampersand #parenthesised)
}
