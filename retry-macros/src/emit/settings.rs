//! The options' values, each evaluated once a call.
//!
//! A literal or a constant is written where it is needed, which is mostly after a failure. Any
//! other expression is evaluated into a local when the call begins, while the arguments are still
//! as the caller passed them.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::ToTokens;
use syn::Expr;

use super::guards;
use crate::analyse::Call;
use crate::parse::{
    Attempts, Factor, Given, Hook, Options, Schedule, Setting, Time, is_constant, place_root,
};
use crate::tokens::{ascribed, ends, local, relocated};

pub struct Settings {
    /// The statements that set the locals.
    pub evaluation: TokenStream,
    /// The method calls that give the runtime's `Call` its settings.
    pub methods: TokenStream,
    /// A `Policy`, with the user's own waits if there are any.
    pub plan: TokenStream,
    /// An `Option<Duration>`.
    pub total_timeout: TokenStream,
    pub hedge: Option<TokenStream>,
    /// With the place to report an error that is not `Display`.
    pub log_error: Option<(Span, TokenStream)>,
}

#[derive(Default)]
pub struct Locals(TokenStream);

/// The local that holds an option's value.
pub fn local_for(key: &Ident) -> Ident {
    local(&format!("__{key}"))
}

impl Locals {
    pub fn push(&mut self, statement: TokenStream) {
        self.0.extend(statement);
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

    fn typed(&mut self, Given { key, value }: &Given<Expr>, ty: &TokenStream) -> TokenStream {
        self.value(key, value, ascribed(value, ty))
    }

    fn flag(&mut self, flag: &Given<Expr>) -> TokenStream {
        self.typed(flag, &code!(::core::primitive::bool))
    }

    /// An `Option<Duration>`.
    #[expect(clippy::ref_option, reason = "to spare every caller an `as_ref`")]
    fn time(&mut self, time: &Setting<Time>) -> TokenStream {
        match time {
            None => code!(::core::option::Option::None),
            Some(Given { value: Time::Literal(duration, _), .. }) => {
                let duration = literal(*duration);
                code!(::core::option::Option::Some(#duration))
            }
            Some(Given { key, value: Time::Computed(written) }) => {
                let converted = code_at!(ends(written).0=> __retry::value(#written).or_unset());
                self.value(key, written, converted)
            }
        }
    }
}

impl Settings {
    pub fn new(call: &Call<'_>) -> Self {
        let (options, runtime) = (call.options, call.options.runtime_path());
        let mut locals = Locals::default();
        let policy = policy(options, &runtime, &mut locals);
        let total_timeout = locals.time(&options.total_timeout);
        let mut methods = methods(options, &policy, &total_timeout, &mut locals);
        let log_error = options.log_error.as_ref().map(|flag| (flag.key.span(), locals.flag(flag)));
        let mut hedge = None;
        for (guard, access) in &call.guards {
            let reached = guards::reach(guard, *access, &runtime, &mut locals);
            let method = local(&guard.key.to_string());
            if method == "hedge" {
                hedge = Some(reached);
            } else {
                methods.extend(code!(.#method(#reached)));
            }
        }

        // These two may move an argument, so they come after every option that may read it.
        let plan = match options.computed_schedule() {
            Some(schedule) => {
                locals.push(own_schedule(options, schedule));
                code!(__schedule.plan(#policy))
            }
            None => policy,
        };
        for Given { key, value } in options.hooks() {
            match value {
                Hook::Function(function) if place_root(function).is_none() => {
                    let name = local_for(key);
                    locals.push(code!(let mut #name = #function;));
                }
                _ => {}
            }
        }
        Self { evaluation: locals.0, methods, plan, total_timeout, hedge, log_error }
    }
}

fn methods(
    options: &Options,
    policy: &TokenStream,
    total_timeout: &TokenStream,
    locals: &mut Locals,
) -> TokenStream {
    let mut methods = TokenStream::new();
    if let Some(key) = options.retry_error_source() {
        // The function's own type would carry its bound into the call's, and fail it twice.
        let hold = code_at!(key.span()=> |__error| __retry::HoldsRetryError::hold(__error));
        methods.extend(code!(.holding(#hold)));
    }
    if let Some(name) = &options.name {
        let name = locals.typed(name, &code!(&'static ::core::primitive::str));
        methods.extend(code!(.name(#name)));
    }
    if let Some(flag) = &options.independent {
        let flag = locals.flag(flag);
        methods.extend(code!(.independent(#flag)));
    }
    if options.until.is_some() {
        methods.extend(code!(.polling()));
    }
    if options.policy.is_some() || options.max_elapsed.is_some() || options.total_timeout.is_some()
    {
        methods.extend(code!(.time_limits(#policy, #total_timeout)));
    }
    if options.timeout().is_some() {
        let limit = locals.time(&options.attempt_timeout);
        methods.extend(code!(.attempt_timeout(#limit)));
    }
    if options.reset_after.is_some() {
        let long = locals.time(&options.reset_after);
        methods.extend(code!(.reset_after(#long)));
    }
    methods
}

fn own_schedule(options: &Options, schedule: &Expr) -> TokenStream {
    let is_bounded =
        options.max_attempts.is_some() || options.max_elapsed.is_some() || options.policy.is_some();
    let name = relocated(local("__schedule").into(), ends(schedule).0);
    let check = (!is_bounded).then(|| code_at!(ends(schedule).0=> #name.length().is_known();));
    code!(let mut __schedule = __retry::IntoSchedule::into_schedule(#schedule); #check)
}

/// `POLICY.max_attempts(5).base_delay(..)`
fn policy(options: &Options, runtime: &TokenStream, locals: &mut Locals) -> TokenStream {
    let mut policy = match &options.policy {
        // Deref coercion takes it from a reference, an `Arc` or a lock's guard.
        Some(Given { key, value }) => {
            let borrowed = borrow(value);
            let copied = code!(<#runtime::Policy as ::core::clone::Clone>::clone(#borrowed));
            locals.value(key, value, copied)
        }
        None => code!(#runtime::Policy::new()),
    };
    if let Some(Given { key, value }) = &options.max_attempts {
        policy.extend(match value {
            Attempts::Count(count) => code!(.max_attempts(#count)),
            Attempts::Unlimited => code!(.unlimited_attempts()),
            Attempts::Computed(written) => {
                let count = locals.value(
                    key,
                    written,
                    code_at!(ends(written).0=> __retry::value(#written).count()),
                );
                code!(.max_attempts(#count))
            }
        });
    }
    if let Some(Given { value: Schedule::Named(variant), .. }) = &options.backoff {
        policy.extend(code!(.backoff(#runtime::Backoff::#variant)));
    }
    if let Some(Given { key, value }) = &options.factor {
        let factor = match value {
            Factor::Literal(factor) => Literal::f64_suffixed(*factor).into_token_stream(),
            Factor::Computed(written) => {
                let converted =
                    code!(::core::convert::Into::<::core::primitive::f64>::into(#written));
                locals.value(key, written, converted)
            }
        };
        policy.extend(code!(.factor(#factor)));
    }
    for time in
        [&options.base_delay, &options.max_delay, &options.max_elapsed, &options.max_retry_after]
    {
        let Some(Given { key, value }) = time else { continue };
        let method = local(&key.to_string());
        policy = if let Time::Literal(duration, _) = value {
            let duration = literal(*duration);
            code!(#policy.#method(#duration))
        } else {
            let duration = locals.time(time);
            code!(__retry::value(#duration).apply(#policy, #runtime::Policy::#method))
        };
    }
    policy
}

fn literal(duration: std::time::Duration) -> TokenStream {
    let (seconds, nanos) = (duration.as_secs(), duration.subsec_nanos());
    code!(::core::time::Duration::new(#seconds, #nanos))
}

/// `&(value)`, with a wrong type reported at the value.
pub fn borrow(value: &dyn ToTokens) -> TokenStream {
    let (first, last) = ends(value);
    let (ampersand, parenthesised) = (code_at!(first=> &), code_at!(last=> (#value)));
    code!(#ampersand #parenthesised)
}
