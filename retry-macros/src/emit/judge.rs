//! From an error to the runtime's `Judgement`, by way of `classify`, `on`, `except` and `when`.

use proc_macro2::TokenStream;

use super::hooks::Hooks;
use crate::analyse::{Call, ErrorFamily, Returns};
use crate::parse::{Filter, Given, Options, Part};
use crate::tokens::ends;

/// An expression that judges `__error`.
pub fn judgement(call: &Call<'_>, hooks: &Hooks<'_>) -> TokenStream {
    match class_in_anyhow(call) {
        Some((filter, label)) => code!(#filter.judge(&__error, #label)),
        None => judge(call, hooks, &code!(__call), &code!(&__error)),
    }
}

/// An expression that judges `__error` and decides, and gives it back if the call ends.
pub fn gives_up(call: &Call<'_>, hooks: &Hooks<'_>, policy: &TokenStream) -> TokenStream {
    if let Some((filter, label)) = class_in_anyhow(call) {
        return code!(#filter.gives_up(&mut __call, #policy, #label, __error));
    }
    let (seen, on) = (seen(call, hooks, &code!(__call), &code!(&__error)), on(call.options));
    code!({ #seen __call.gives_up(#policy, #on, __seen.reader, __error) })
}

/// The runtime's shorter way, and the filter's label, if `on` is all that judges an error of anyhow's.
fn class_in_anyhow<'a>(call: &Call<'a>) -> Option<(TokenStream, &'a str)> {
    let Options { on, except, when, classify, attempt_timeout, with, .. } = call.options;
    let [Part { written, pattern: None, label, .. }] = Filter::parts(on.as_ref()) else {
        return None;
    };
    let is_class = matches!(label.rsplit("::").next(), Some("TransientError" | "NotApplied"));
    let has_hook = when.is_some() || classify.is_some();
    let is_alone = except.is_none() && !has_hook && attempt_timeout.is_none() && with.is_none();
    (is_class && is_alone && call.returns.family == ErrorFamily::Anyhow)
        .then(|| (code_at!(ends(written).0=> <#written>::__retry_class().filter()), label.as_str()))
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
fn seen(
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
    let lifetime = match named_error {
        Some(ty) => code!(__retry::named::<fn(&()) -> #ty>().lifetime()),
        None => code!(#written),
    };
    let mut seen = code!(__retry::#inspect(#error, #lifetime).causes());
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
fn on(options: &Options) -> TokenStream {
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
