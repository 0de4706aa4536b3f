//! From an error to the runtime's `Judgement`, by way of `classify`, `on`, `except` and `when`.

use proc_macro2::TokenStream;

use super::hooks::Hooks;
use crate::analyse::Call;
use crate::parse::{Filter, Given, Options, Part};
use crate::tokens::ends;

/// An expression that judges `__error`.
pub fn judgement(call: &Call<'_>, hooks: &Hooks<'_>) -> TokenStream {
    judge(call, hooks, &code!(__call), &code!(&__error))
}

/// A closure that judges the error of a hedged copy. Its parameters have names of their own, lest
/// clippy find that they shadow the template's.
pub fn copy_judge(call: &Call<'_>, hooks: &Hooks<'_>) -> TokenStream {
    let checks = hedge_checks(call);
    let judgement = judge(call, hooks, &code!(__racing_call), &code!(__copy_error));
    code!(|__racing_call, __copy_error| { #checks #judgement })
}

fn judge(
    call: &Call<'_>,
    hooks: &Hooks<'_>,
    engine: &TokenStream,
    error: &TokenStream,
) -> TokenStream {
    let filtered = filtered(call, hooks, engine, error);
    let Some(when) = hooks.when(error) else { return filtered };
    code!({
        let mut __filtered = #filtered;
        if #engine.asks_when(&__filtered) && !#when { __filtered.decline(); }
        __filtered
    })
}

fn filtered(
    call: &Call<'_>,
    hooks: &Hooks<'_>,
    engine: &TokenStream,
    error: &TokenStream,
) -> TokenStream {
    let Options { on, except, when, attempt_timeout, with, .. } = call.options;
    let tests = |parts: &[Part]| {
        let tests = parts.iter().map(|part| test(part, error));
        code!(&[#(#tests),*])
    };
    let on = on.as_ref().map(|on| &on.value);
    let choice = match on {
        None if when.is_none() => code!(__retry::unless_permanent(&__seen)),
        None | Some(Filter::Everything) => code!(__retry::on_any(&__seen)),
        Some(Filter::AnyOf(parts)) => {
            let tests = tests(parts);
            code!(__retry::on(&__seen, #tests))
        }
    };
    let inspect = match on {
        Some(Filter::Everything) => code!(inspect_or_skip),
        _ if hooks.is_type_inferred => code!(inspect_inferred),
        _ => code!(inspect),
    };
    let exceptions = except.iter().map(|_| tests(parts(except.as_ref())));
    let inspected = match (&call.returns.named_error, call.returns.error) {
        (Some(ty), _) => {
            let lifetime = code!(__retry::named::<fn(&()) -> #ty>().lifetime());
            code!(__retry::#inspect(#error).written_as(#lifetime))
        }
        (None, written) => code!(__retry::#inspect::<#written, _, _>(#error)),
    };
    let verdict = hooks.classify(error);
    let classified = verdict.as_ref().map(|_| code!(.classified(&__verdict)));
    let verdict = verdict.map(|verdict| code!(let __verdict = #verdict;));
    let can_time_out = attempt_timeout.is_some() || with.is_some();
    let timing_out = can_time_out.then(|| code!(.timing_out(&#engine)));
    code!({
        #verdict
        let __seen = #inspected.causes() #classified #timing_out;
        #choice #(.except(#exceptions))*
    })
}

/// Statements that refuse `NotApplied` beside `hedge`, under whatever name it is imported.
fn hedge_checks(call: &Call<'_>) -> TokenStream {
    let types = parts(call.options.on.as_ref()).iter().filter(|part| part.pattern.is_none());
    let check = |Part { written, .. }: &Part| code_at!(ends(written).1=> __returns.hedged_on::<#written>().is_safe(()););
    types.map(check).collect()
}

/// Whether `on` may name `NotApplied`, under whatever name it is imported.
pub fn may_be_not_applied(options: &Options) -> bool {
    let mut types = parts(options.on.as_ref()).iter().filter(|part| part.pattern.is_none());
    types.any(|part| !part.label.ends_with("TransientError"))
}

fn parts(filter: Option<&Given<Filter>>) -> &[Part] {
    match filter {
        Some(Given { value: Filter::AnyOf(parts), .. }) => parts,
        _ => &[],
    }
}

fn test(Part { written, pattern, condition, label }: &Part, error: &TokenStream) -> TokenStream {
    let (first, last) = ends(written);
    let test = match pattern {
        Some(pattern) => {
            let closure =
                code!(|__found| match __found { #pattern #condition => true, _ => false });
            code_at!(first=> __retry::pattern(#closure).of_errors().in_error(#error, &__seen))
        }
        None => code_at!(first=> <#written as __retry::Sought>::in_error(#error, &__seen)),
    };
    // A filter that cannot match fails a bound on this argument, so it is placed over the filter.
    let (start, end) = (code_at!(first=> &), code_at!(last=> __seen));
    code_at!(first=> #test.matches(#start #end, #label))
}
