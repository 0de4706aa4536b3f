//! The expression for a call's `Policy`, and the user's own waits.

use proc_macro2::{Literal, TokenStream};
use quote::ToTokens;
use syn::Expr;

use super::guards;
use super::locals::{Locals, borrow, literal};
use crate::analyse::Access;
use crate::parse::{Attempts, Factor, Given, Options, Schedule, Setting, Time};
use crate::tokens::{ends, local, relocated};

pub fn own_schedule(options: &Options, schedule: &Expr) -> TokenStream {
    let is_bounded = options.max_attempts.is_some()
        || options.max_elapsed.is_some()
        || options.policy.is_some()
        || options.with.is_some();
    let name = relocated(local("__schedule").into(), ends(schedule).0);
    let check = (!is_bounded).then(|| code_at!(ends(schedule).0=> #name.length().is_known();));
    code!(let mut __schedule = __retry::IntoSchedule::into_schedule(#schedule); #check)
}

/// The policy that the other options override.
pub fn base_policy(options: &Options, locals: &mut Locals) -> TokenStream {
    if let Some(with) = &options.with {
        let retry = guards::reach(with, Access::Borrowed, locals);
        locals.push(code!(let __snapshot = __retry::snapshot(#retry);));
        locals.are_needed = true;
    }
    match &options.policy {
        // Deref coercion takes it from a reference, an `Arc` or a lock's guard.
        Some(Given { key, value }) => {
            let borrowed = borrow(value);
            let copied = code!(<__retry::Policy as ::core::clone::Clone>::clone(#borrowed));
            locals.value(key, value, copied)
        }
        None if options.with.is_some() => code!(__snapshot.policy()),
        None => code!(__retry::Policy::new()),
    }
}

/// `POLICY.max_attempts(5).base_delay(..)`
pub fn with_schedule(
    mut policy: TokenStream,
    options: &Options,
    locals: &mut Locals,
) -> TokenStream {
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
        policy.extend(code!(.backoff(__retry::Backoff::#variant)));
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
    [&options.base_delay, &options.max_delay]
        .into_iter()
        .fold(policy, |policy, time| with_time(policy, time, locals))
}

#[expect(clippy::ref_option, reason = "to spare every caller an `as_ref`")]
pub fn with_time(policy: TokenStream, time: &Setting<Time>, locals: &mut Locals) -> TokenStream {
    let Some(given) = time else { return policy };
    let method = local(&given.key.to_string());
    if let Time::Literal(duration, _) = given.value {
        let duration = literal(duration);
        return code!(#policy.#method(#duration));
    }
    let duration = locals.time(given);
    code!(__retry::value(#duration).apply(#policy, __retry::Policy::#method))
}
