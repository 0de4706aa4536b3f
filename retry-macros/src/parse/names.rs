//! What to say about an option's name that is wrong.

use proc_macro2::Ident;
use syn::Error;

use crate::suggest::nearest;
use crate::tokens::is_screaming;

/// What other retry libraries call things, and the advice for each.
const FOREIGN: &[(&[&str], &str)] = &[
    (
        &[
            "max_retries",
            "retries",
            "max_times",
            "times",
            "retry_count",
            "num_retries",
            "max_retry",
        ],
        "`max_attempts`? It counts the first call too, so 3 retries is `max_attempts = 4`",
    ),
    (
        &["attempts", "tries", "max_tries", "stop", "stop_after_attempt", "limit", "count"],
        "`max_attempts`?",
    ),
    (
        &[
            "delay",
            "wait",
            "min_delay",
            "initial_delay",
            "initial_interval",
            "interval",
            "base",
            "delay_ms",
        ],
        "`base_delay`?",
    ),
    (&["max_interval", "max_wait", "max_backoff", "cap"], "`max_delay`?"),
    (&["multiplier", "exponent", "backoff_factor"], "`factor`?"),
    (&["strategy", "schedule"], "`backoff`?"),
    (
        &["jitter", "randomization_factor"],
        "`backoff`? Jitter is part of the schedule, as in `backoff = \"full_jitter\"`",
    ),
    (
        &["max_elapsed_time", "total_delay", "max_time", "max_duration", "stop_after_delay"],
        "`max_elapsed`?",
    ),
    (
        &["timeout", "deadline"],
        "`attempt_timeout`, for each attempt, or `total_timeout`, for the whole call?",
    ),
    (&["retry_on", "errors", "exceptions", "retry_for"], "`on`?"),
    (&["if", "retry_if", "condition", "predicate", "should_retry", "filter"], "`when`?"),
    (&["unless", "ignore", "abort_on", "giveup", "skip"], "`except`?"),
    (&["notify", "on_error", "before_sleep", "on_backoff"], "`on_retry`?"),
    (&["on_failure", "on_exhausted"], "`on_give_up`?"),
    (&["recover", "or_else", "default"], "`fallback`?"),
    (&["circuit_breaker", "circuit"], "`breaker`?"),
    (&["concurrency", "max_concurrent", "semaphore"], "`bulkhead`?"),
    (&["rate_limit", "rate_limiter", "throttle", "limiter"], "`pacer`?"),
    (&["weight", "tokens", "permits"], "`cost`?"),
    (&["config", "settings"], "`policy`, for a `Policy`, or `with`, for a `Retry`?"),
    (
        &["context"],
        "`keep`? Arguments need no context: they are borrowed or cloned for each attempt",
    ),
];

pub fn unknown(key: &Ident, options: &[&'static str]) -> Error {
    let word = key.to_string();
    let advice_on = |word: &str| {
        FOREIGN.iter().find(|(names, _)| names.contains(&word)).map(|(_, advice)| *advice)
    };
    let foreign_names = FOREIGN.iter().flat_map(|(names, _)| names.iter().copied());
    let help = match nearest(&word.to_lowercase(), options.iter().copied().chain(foreign_names)) {
        // `retrying!(POLICY, ..)`
        Some(name) if name == word.to_lowercase() && is_screaming(key) => {
            format!("did you mean `{name} = {word}`?")
        }
        Some(name) => match advice_on(name) {
            Some(advice) => format!("did you mean {advice}"),
            None => format!("did you mean `{name}`?"),
        },
        None => format!("the options are {}", options.join(", ")),
    };
    Error::new(key.span(), format!("unknown option `{word}`; {help}"))
}
