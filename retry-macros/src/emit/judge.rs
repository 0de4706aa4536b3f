//! From an error to the runtime's `Judgement`, by way of `classify`, `on`, `except` and `when`.

use proc_macro2::TokenStream;

use super::hooks::Hooks;
use crate::analyse::Call;
use crate::parse::{Filter, Given, Options, Part};
use crate::tokens::ends;

/// An expression that judges what the reference `error` points to. Under `attempt_timeout` it reads `__own`.
pub fn judgement(call: &Call<'_>, hooks: &Hooks<'_>, error: &TokenStream) -> TokenStream {
    let filtered = filtered(call, hooks, error);
    let Some(when) = hooks.when(error) else { return filtered };
    code!({
        let mut __judgement = #filtered;
        if __call.asks_when(&__judgement) && !#when { __judgement.decline(); }
        __judgement
    })
}

fn filtered(call: &Call<'_>, hooks: &Hooks<'_>, error: &TokenStream) -> TokenStream {
    let Options { on, except, when, classify, attempt_timeout, reset_after, .. } = call.options;
    let tests = |parts: &[Part]| {
        let tests = parts.iter().map(test);
        code!(&[#(#tests),*])
    };
    let choice = match on.as_ref().map(|on| &on.value) {
        None if when.is_none() => code!(unless_permanent()),
        Some(Filter::AnyOf(parts)) => {
            let tests = tests(parts);
            code!(on(#tests))
        }
        // `reset_after` must tell a slow refusal from a long session.
        Some(Filter::Everything)
            if classify.is_none() && except.is_none() && reset_after.is_none() =>
        {
            return code!(__retry::inspect::<__retry::Borrowed, _>(&()).chain().examine(&()).any());
        }
        Some(Filter::Everything) if classify.is_none() => code!(any_without_hint()),
        None | Some(Filter::Everything) => code!(any()),
    };
    let exceptions = except.iter().map(|_| tests(parts(except.as_ref())));
    let (error_type, verdict) = (call.returns.error, hooks.classify(error).into_iter());
    let timing_out = attempt_timeout.as_ref().map(|_| code!(.timing_out(__own)));
    code!({
        let __seen = __retry::inspect::<#error_type, _>(#error).chain().examine(#error)
            #(.classified(#verdict))* #timing_out;
        __seen.#choice #(.except(#exceptions))*
    })
}

/// Statements that refuse `NotApplied` beside `hedge`, under whatever name it is imported.
pub fn hedge_checks(call: &Call<'_>) -> TokenStream {
    let types = parts(call.options.on.as_ref()).iter().filter(|part| part.pattern.is_none());
    let check = |Part { written, .. }: &Part| code_at!(ends(written).1=> __call.hedged_on::<#written>().is_safe(()););
    types.map(check).collect()
}

fn parts(filter: Option<&Given<Filter>>) -> &[Part] {
    match filter {
        Some(Given { value: Filter::AnyOf(parts), .. }) => parts,
        _ => &[],
    }
}

fn test(Part { written, pattern, condition, label }: &Part) -> TokenStream {
    let (first, last) = ends(written);
    let test = match pattern {
        Some(pattern) => {
            let closure =
                code!(|__found| match __found { #pattern #condition => true, _ => false });
            code_at!(first=> __seen.pattern(#closure).of_errors().against(&__seen))
        }
        None => code_at!(first=> <#written as __retry::Sought>::in_error(&__seen)),
    };
    // A filter that cannot match fails a bound on this argument, so it is placed over the filter.
    let (start, end) = (code_at!(first=> &__seen.), code_at!(last=> chain));
    code_at!(first=> #test.matches().given(#start #end, #label))
}
