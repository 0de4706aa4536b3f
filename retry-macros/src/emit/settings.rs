//! What the options give a call: its settings, its policy, and the locals that those need.

use proc_macro2::{Span, TokenStream};
use syn::Expr;

use super::guards;
use super::locals::{Locals, local_for};
use super::policy::{base_policy, own_schedule, with_schedule, with_time};
use crate::analyse::Call;
use crate::parse::{Given, Hook, place_root};
use crate::tokens::local;

pub struct Settings {
    /// The statements that set the locals.
    pub evaluation: TokenStream,
    /// The statements that make `__call`.
    pub start: TokenStream,
    /// A `&Policy`.
    pub policy: TokenStream,
    /// The runtime's `Plan`: the policy, with the user's own waits if there are any.
    pub plan: TokenStream,
    pub hedge: Option<TokenStream>,
    /// With the place to report an error that is not `Display`.
    pub log_error: Option<(Span, TokenStream)>,
}

impl Settings {
    pub fn new(call: &Call<'_>) -> Self {
        let options = call.options;
        let mut locals = Locals::default();
        let base = base_policy(options, &mut locals);
        let time_limited = with_time(base, &options.max_elapsed, &mut locals);
        let time_limited = with_time(time_limited, &options.max_retry_after, &mut locals);
        let setters = setters(call, &time_limited, &mut locals);
        let start = start(&setters, locals.are_needed || !call.is_async);

        let built = with_schedule(time_limited, options, &mut locals);
        let policy =
            if options.is_policy_literal() { code!(const { &#built }) } else { code!(&#built) };
        let log_error = options.log_error.as_ref().map(|flag| (flag.key.span(), locals.flag(flag)));
        let hedge =
            call.guards.iter().find(|(guard, _)| guard.key == "hedge").map(|(hedge, access)| {
                let reached = guards::reach(hedge, *access, &mut locals);
                locals.push(code!(let __hedging = #reached;));
                code!(__hedging)
            });

        // These two may move an argument, so they come after every option that may read it.
        let plan = match options.computed_schedule() {
            Some(schedule) => {
                locals.push(own_schedule(options, schedule));
                code!(__schedule.plan(&mut { #built }))
            }
            None => code!(__retry::Plan::new(#policy)),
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
        Self { evaluation: locals.statements, start, policy, plan, hedge, log_error }
    }
}

/// An async call's settings are made once if they are the same for every call, so that they take no
/// room in its future.
fn start(setters: &TokenStream, are_per_call: bool) -> TokenStream {
    let settings = code!(__retry::Settings::at::<__RetrySite>() #setters);
    if setters.is_empty() {
        code!(let mut __call = __retry::Call::at::<__RetrySite>();)
    } else if are_per_call {
        code!(let __settings = #settings; let mut __call = __retry::Call::new(&__settings);)
    } else {
        code! {
            let mut __call = __retry::Call::new({
                static __SETTINGS: __retry::ConstantSettings = __retry::ConstantSettings::NEW;
                fn __settings() -> __retry::Settings<'static> { #settings }
                __SETTINGS.get(__settings)
            });
        }
    }
}

/// The method calls that give the runtime's `Settings` all that a call needs before any failure.
fn setters(call: &Call<'_>, policy: &TokenStream, locals: &mut Locals) -> TokenStream {
    let (options, mut setters) = (call.options, TokenStream::new());
    if options.with.is_some() {
        setters.extend(code!(.with(&__snapshot)));
    }
    if options.may_be_paced() || options.policy.is_some() || options.max_elapsed.is_some() {
        setters.extend(code!(.limits_of(#policy)));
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
            (local(&guard.key.to_string()), guards::reach(guard, *access, locals));
        setters.extend(code!(.#method(#reached)));
    }
    if let Some(cost) = &options.cost {
        // A name may be a const parameter, and so differ between calls.
        locals.are_needed |= !matches!(cost.value, Expr::Lit(_));
        let cost = locals.typed(cost, &code!(::core::primitive::u32));
        setters.extend(code!(.cost(#cost)));
    }
    if options.with.is_some() && !call.is_async {
        setters.extend(code!(.blocking()));
    }
    setters
}
