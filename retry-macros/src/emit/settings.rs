//! The options' values, each evaluated once a call.
//!
//! A literal or a constant is written where it is needed, which is mostly after a failure. Any
//! other expression is evaluated into a local when the call begins, while the arguments are still
//! as the caller passed them.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::{Expr, ExprPath};

use super::policy::{base_policy, own_schedule, with_schedule, with_time};
use super::{guards, judge};
use crate::analyse::Call;
use crate::parse::{Given, Hook, Time, is_constant, place_root};
use crate::tokens::{ascribed, ends, is_capitalised, local};

pub struct Settings {
    /// The statements that set the locals.
    pub evaluation: TokenStream,
    /// The statements that make `__call`.
    pub start: TokenStream,
    /// The runtime's `Plan`: the policy, with the user's own waits if there are any.
    pub plan: TokenStream,
    /// Whether the call looks for the writes of the calls nested in it.
    pub watches_for_writes: bool,
    pub hedge: Option<TokenStream>,
    /// With the place to report an error that is not `Display`.
    pub log_error: Option<(Span, TokenStream)>,
}

#[derive(Default)]
pub struct Locals {
    statements: TokenStream,
    /// Set by each value that can differ from one call to the next.
    pub are_needed: bool,
}

/// The local that holds an option's value.
pub fn local_for(key: &Ident) -> Ident {
    local(&format!("__{key}"))
}

impl Locals {
    pub fn push(&mut self, statement: TokenStream) {
        self.statements.extend(statement);
    }

    /// `converted` is `written` in the type that the runtime takes.
    pub fn value(&mut self, key: &Ident, written: &Expr, converted: TokenStream) -> TokenStream {
        self.are_needed |= !is_shared_by_all_calls(written);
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
    pub fn time(&mut self, Given { key, value }: &Given<Time>) -> TokenStream {
        match value {
            Time::Literal(duration, _) => {
                let duration = literal(*duration);
                code!(::core::option::Option::Some(#duration))
            }
            Time::Computed(written) => {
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
        let base = base_policy(options, &runtime, &mut locals);
        let time_limited = with_time(base, &options.max_elapsed, &runtime, &mut locals);
        let time_limited = with_time(time_limited, &options.max_retry_after, &runtime, &mut locals);
        let setters = setters(call, &time_limited, &runtime, &mut locals);
        let watches_for_writes = judge::may_be_not_applied(options);
        let start = start(&setters, locals.are_needed, watches_for_writes);

        let policy = with_schedule(time_limited, options, &runtime, &mut locals);
        let log_error = options.log_error.as_ref().map(|flag| (flag.key.span(), locals.flag(flag)));
        let hedge =
            call.guards.iter().find(|(guard, _)| guard.key == "hedge").map(|(hedge, access)| {
                let reached = guards::reach(hedge, *access, &runtime, &mut locals);
                locals.push(code!(let __hedging = #reached;));
                code!(__hedging)
            });

        // These two may move an argument, so they come after every option that may read it.
        let plan = match options.computed_schedule() {
            Some(schedule) => {
                locals.push(own_schedule(options, schedule));
                code!(__schedule.plan(&mut { #policy }))
            }
            None => code!(__retry::Plan::new(&#policy)),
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
        Self { evaluation: locals.statements, start, plan, watches_for_writes, hedge, log_error }
    }
}

/// Settings that are the same for every call are made once, and so take no room in a future.
fn start(setters: &TokenStream, are_per_call: bool, watches: bool) -> TokenStream {
    let settings = code!(__retry::Settings::at::<__RetrySite>() #setters);
    let unwatched = (!watches).then(|| code!(.unwatched()));
    if setters.is_empty() {
        code!(let mut __call = __retry::Call::at::<__RetrySite>() #unwatched;)
    } else if are_per_call {
        code!(let __settings = #settings; let mut __call = __retry::Call::new(&__settings) #unwatched;)
    } else {
        code! {
            let mut __call = __retry::Call::new({
                static __SETTINGS: __retry::ConstantSettings = __retry::ConstantSettings::NEW;
                __SETTINGS.get(|| #settings)
            }) #unwatched;
        }
    }
}

/// The method calls that give the runtime's `Settings` all that a call needs before any failure.
fn setters(
    call: &Call<'_>,
    policy: &TokenStream,
    runtime: &TokenStream,
    locals: &mut Locals,
) -> TokenStream {
    let (options, mut setters) = (call.options, TokenStream::new());
    if options.with.is_some() {
        setters.extend(code!(.with(&__snapshot)));
    }
    if options.with.is_some() || options.policy.is_some() || options.max_elapsed.is_some() {
        setters.extend(code!(.max_elapsed_of(#policy)));
    }
    if let Some(name) = &options.name {
        let name = locals.typed(name, &code!(&'static ::core::primitive::str));
        setters.extend(code!(.name(#name)));
    }
    if let Some(flag) = &options.quiet {
        // A name may be a const parameter, and so differ between calls.
        locals.are_needed |= !matches!(flag.value, Expr::Lit(_));
        let flag = locals.flag(flag);
        setters.extend(code!(.quiet(#flag)));
    }
    for time in [&options.attempt_timeout, &options.total_timeout, &options.reset_after] {
        let Some(given) = time else { continue };
        let (method, limit) = (local(&given.key.to_string()), locals.time(given));
        setters.extend(code!(.#method(#limit)));
    }
    for (guard, access) in call.guards.iter().filter(|(guard, _)| guard.key != "hedge") {
        let (method, reached) =
            (local(&guard.key.to_string()), guards::reach(guard, *access, runtime, locals));
        setters.extend(code!(.#method(#reached)));
    }
    if let Some(cost) = &options.cost {
        // A name may be a const parameter, and so differ between calls.
        locals.are_needed |= !matches!(cost.value, Expr::Lit(_));
        let cost = locals.typed(cost, &code!(::core::primitive::u32));
        setters.extend(code!(.cost(#cost)));
    }
    if options.with.is_some() || options.pacer.is_some() {
        setters.extend(code!(.hints_of(#policy)));
    }
    if options.with.is_some() && !call.is_async {
        setters.extend(code!(.blocking()));
    }
    setters
}

/// A literal, or a `const` or `static` that no type parameter can change, as it can `Self::LIMIT`.
pub fn is_shared_by_all_calls(value: &Expr) -> bool {
    let Expr::Path(ExprPath { qself, path, .. }) = value else { return is_constant(value) };
    let mut parents = path.segments.iter().rev().skip(1);
    is_constant(value) && qself.is_none() && !parents.any(|parent| is_capitalised(&parent.ident))
}

pub fn literal(duration: std::time::Duration) -> TokenStream {
    let (seconds, nanos) = (duration.as_secs(), duration.subsec_nanos());
    code!(::core::time::Duration::new(#seconds, #nanos))
}

/// `&(value)`, with a wrong type reported at the value.
pub fn borrow(value: &dyn ToTokens) -> TokenStream {
    let (first, last) = ends(value);
    let (ampersand, parenthesised) = (code_at!(first=> &), code_at!(last=> (#value)));
    code!(#ampersand #parenthesised)
}
