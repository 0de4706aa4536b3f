//! From an error to the runtime's `Failure`, by way of `on`, `except` and `when`.

use proc_macro2::TokenStream;

use super::Context;
use super::scope::Scopes;
use crate::parse::{Filter, Given, Options, Part};
use crate::tokens::ends;

/// An expression that judges `error`, which is a reference.
pub fn failure(context: Context<'_>, scopes: &Scopes, error: &TokenStream) -> TokenStream {
    let Options { on, except, .. } = context.options;
    let error_type = context.returns.error;
    let inspected = code!(__retry::inspect::<#error_type, _>(#error).chain());
    let test = |part| test(part, error);
    let failure = match on.as_ref().map(|on| &on.value) {
        None if scopes.when.is_some() => code!(__retry::Failure::any(#inspected.verdict())),
        None => code!(__retry::Failure::unless_permanent(#inspected.verdict())),
        Some(Filter::Everything) => code!(__retry::Failure::any(__retry::Verdict::unknown())),
        Some(Filter::AnyOf(parts)) => {
            let (tests, labels) = (parts.iter().map(test), parts.iter().map(|part| &part.label));
            code!({
                let __chain = #inspected;
                let __matched = #(if #tests { __retry::Some(#labels) } else)* { __retry::None };
                __retry::Failure::matching(__chain.verdict(), __matched)
            })
        }
    };

    let excepted = parts(except.as_ref()).map(test).reduce(|left, right| code!(#left || #right));
    let excepted = excepted.map(|tests| code!({ let __chain = #inspected; #tests }));
    let declined = scopes.when.as_ref().map(|when| code!(!#when));
    let objections: Vec<_> = excepted.into_iter().chain(declined).collect();
    if objections.is_empty() {
        return failure;
    }
    code!({
        let mut __failure = #failure;
        #(if __failure.is_retryable() && #objections { __failure.rule_out(); })*
        __failure
    })
}

/// Whether `on` lets an attempt that timed out be repeated. Only the runtime can tell its own
/// `NotApplied` from another type of that name.
pub fn timeouts_repeat(options: &Options) -> TokenStream {
    let parts = parts(options.on.as_ref())
        .filter(|part| part.pattern.is_none() && options.attempt_timeout.is_some());
    let types = parts.map(|part| &part.written);
    code!(true #(&& __retry::named::<#types>().repeats_timeouts())*)
}

fn parts(filter: Option<&Given<Filter>>) -> std::slice::Iter<'_, Part> {
    match filter {
        Some(Given { value: Filter::AnyOf(parts), .. }) => parts.iter(),
        _ => [].iter(),
    }
}

fn test(part: &Part, error: &TokenStream) -> TokenStream {
    let written = &part.written;
    let closure = match &part.pattern {
        Some(pattern) => code!(|__found| match __found { #pattern => true, _ => false }),
        None => code!(|_: &#written| true),
    };
    // A filter that cannot match fails a bound on this argument, so it is placed over the filter.
    let (first, last) = ends(written);
    let (ampersand, chain) = (code_at!(first=> &), code_at!(last=> __chain));
    code_at!(first=> __retry::test(#closure).of_errors().against(#error, &__chain).matches().given(#ampersand #chain))
}
