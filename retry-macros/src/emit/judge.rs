//! From an error to the runtime's `Judgement`, by way of `classify`, `on`, `except` and `when`.

use proc_macro2::TokenStream;

use super::hooks::Hooks;
use crate::analyse::{Call, ErrorFamily, Returns};
use crate::parse::{Filter, Given, Options, Part};
use crate::tokens::ends;

/// An expression that judges `__error`.
pub fn judgement(call: &Call<'_>, hooks: &Hooks<'_>) -> TokenStream {
    judge(call, hooks, &code!(__call), &code!(&__error))
}

/// A closure that judges the error of a hedged copy. Its parameters have names of their own, lest
/// clippy find that they shadow the template's.
pub fn copy_judge(call: &Call<'_>, hooks: &Hooks<'_>) -> TokenStream {
    // These refuse `NotApplied` beside `hedge`, under whatever name it is imported.
    let checks = call.options.types_in_on().map(|Part { written, .. }| {
        code_at!(ends(written).1=> __returns.hedged_on::<#written>().is_safe(());)
    });
    let judgement = judge(call, hooks, &code!(__racing_call), &code!(__copy_error));
    code!(|__racing_call, __copy_error| { #(#checks)* #judgement })
}

fn judge(
    call: &Call<'_>,
    hooks: &Hooks<'_>,
    engine: &TokenStream,
    error: &TokenStream,
) -> TokenStream {
    let (seen, on) = (seen(call, hooks, engine, error), on(call.options));
    let except = call.options.except.iter().map(tests);
    let filtered = code!({ #seen __seen.judge(#on) #(.except(#except))* });
    let Some(when) = hooks.when(error) else { return filtered };
    code!({
        let mut __filtered = #filtered;
        if #engine.asks_when(&__filtered) && !#when { __filtered.decline(); }
        __filtered
    })
}

/// Statements that make `__seen`, which is the error as the filters see it.
pub fn seen(
    call: &Call<'_>,
    hooks: &Hooks<'_>,
    engine: &TokenStream,
    error: &TokenStream,
) -> TokenStream {
    let Options { on, attempt_timeout, with, .. } = call.options;
    let Returns { error: written, named_error, family, .. } = call.returns;
    let inspect = match on {
        Some(Given { value: Filter::Everything, .. }) => code!(inspect_if_readable),
        _ => code!(inspect),
    };
    let mut seen = match named_error {
        _ if *family == ErrorFamily::Anyhow => code!(__retry::inspect_anyhow(#error)),
        Some(ty) => {
            code!(__retry::#inspect(#error, __retry::named::<fn(&()) -> #ty>().lifetime()).causes())
        }
        None => code!(__retry::#inspect(#error, #written).causes()),
    };
    if *family == ErrorFamily::MayBeReport {
        seen = with_markers(&seen, error);
    }
    seen.extend(hooks.classify(error).map(|verdict| code!(.classified(#verdict))));
    if attempt_timeout.is_some() || with.is_some() {
        seen.extend(code!(.timing_out(&#engine)));
    }
    code!(let __seen = #seen;)
}

/// Adds the markers that a report hides. The trait is kept from the user's code, where it would take
/// the place of `dyn Error`'s own `downcast_ref`.
pub fn with_markers(inspected: &TokenStream, error: &TokenStream) -> TokenStream {
    code!({
        use __retry::NoDowncast as _;
        let __inspected = #inspected;
        let __report = __retry::if_report(#error).get();
        __inspected.with_markers(__report.downcast_ref(), __report.downcast_ref())
    })
}

/// A `&[Match]`, for what `on` allows.
pub fn on(options: &Options) -> TokenStream {
    match &options.on {
        None if options.when.is_none() => code!(&[]),
        None | Some(Given { value: Filter::Everything, .. }) => code!(&[__retry::Match::ANY]),
        Some(on) => tests(on),
    }
}

fn tests(filter: &Given<Filter>) -> TokenStream {
    let tests = Filter::parts(Some(filter)).iter().map(test);
    code!(&[#(#tests),*])
}

fn test(Part { written, pattern, condition, label }: &Part) -> TokenStream {
    let (first, last) = ends(written);
    let test = match pattern {
        Some(pattern) => {
            let closure =
                code!(|__found| match __found { #pattern #condition => true, _ => false });
            code_at!(first=> __retry::pattern(#closure).of_errors().sought(&__seen))
        }
        None => code_at!(first=> <#written>::__retry_sought(&__seen)),
    };
    // A filter that cannot match fails a bound on this argument, so it is placed over the filter.
    let (start, end) = (code_at!(first=> &), code_at!(last=> __seen));
    code_at!(first=> #test.matches(#start #end, #label))
}
