//! `register!` with a rule for another crate's error.

use std::env::VarError;
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError::{self, Disconnected, Timeout};

use anyhow::anyhow;
use retry_runtime::register;

use super::{
    BoxError, Classify, NotApplied, PermanentError, TransientError, Verdict, Wrapper, reset,
    retries, retry,
};

/// Far from its uses, as a program would have it.
mod rules {
    use super::{RecvTimeoutError, Timeout, Verdict, register};

    register!(RecvTimeoutError, |error| match error {
        Timeout => Verdict::not_applied(),
        RecvTimeoutError::Disconnected => Verdict::permanent(),
    });
}

#[test]
fn as_the_functions_own_error_type() {
    assert!(retries!([on = NotApplied] RecvTimeoutError: Timeout));
    assert!(!retries!([on = TransientError] RecvTimeoutError: Disconnected));
    assert!(!retries!([] RecvTimeoutError: Disconnected));
    assert!(!retries!([] Box<RecvTimeoutError>: Disconnected));
    assert!(retries!([on = NotApplied] Arc<RecvTimeoutError>: Timeout));
    assert!(retries!([on = RecvTimeoutError::Disconnected] RecvTimeoutError: Disconnected));
}

#[test]
fn behind_an_alias_in_a_function_that_borrows() {
    type Received<T> = Result<T, RecvTimeoutError>;

    #[retry(on = NotApplied, backoff = "none")]
    fn first<'a>(words: &'a [String], runs: &mut u32) -> Received<&'a str> {
        *runs += 1;
        words.first().map(String::as_str).ok_or(Timeout)
    }
    let mut runs = 0;
    assert_eq!((first(&[], &mut runs), runs), (Err(Timeout), 3));
}

#[test]
fn inside_other_errors() {
    assert!(retries!([on = NotApplied] anyhow::Error: anyhow!(Timeout).context("a")));
    assert!(retries!([on = NotApplied] anyhow::Error: anyhow::Error::msg(Timeout)));
    assert!(retries!([on = NotApplied] anyhow::Error: anyhow!(BoxError::from(Timeout))));
    assert!(!retries!([] anyhow::Error: anyhow!(reset()).context(Disconnected)));
    assert!(retries!([on = NotApplied] BoxError: Wrapper(Box::new(Timeout))));
    assert!(!retries!([] std::io::Error: std::io::Error::other(Disconnected)));
    assert!(!retries!([on = NotApplied] anyhow::Error: PermanentError::new(Timeout)));
}

#[test]
fn as_a_field_of_a_derived_error() {
    #[derive(Debug, thiserror::Error, Classify)]
    #[error(transparent)]
    struct Queue(#[from] RecvTimeoutError);

    assert!(retries!([on = NotApplied] Queue: Timeout));
    assert!(!retries!([] anyhow::Error: Queue(Disconnected)));
}

#[test]
fn an_unknown_verdict_leaves_it_to_the_causes() {
    register!(Wrapper<VarError>, |_| Verdict::unknown());
    register!(VarError, |_| Verdict::transient());

    assert!(retries!([on = TransientError] Wrapper<VarError>: Wrapper(VarError::NotPresent)));
}

#[test]
fn a_rule_is_asked_before_the_types_own_verdict() {
    #[derive(Debug, thiserror::Error, Classify)]
    #[error("theirs")]
    #[classify(permanent)]
    struct Theirs(u8);

    register!(Theirs, |error| if error.0 == 1 { Verdict::transient() } else { Verdict::unknown() });

    assert!(retries!([on = TransientError] Theirs: Theirs(1)));
    assert!(retries!([on = TransientError] anyhow::Error: Theirs(1)));
    assert!(retries!([on = TransientError] anyhow::Error: anyhow!("a").context(Theirs(1))));
    assert!(!retries!([] Theirs: Theirs(2)) && !retries!([] anyhow::Error: Theirs(2)));
}

#[test]
fn of_several_rules_for_one_type_the_most_cautious_counts() {
    #[derive(Debug, thiserror::Error)]
    #[error("theirs")]
    struct Theirs(usize);

    const SAID: [Verdict; 4] =
        [Verdict::unknown(), Verdict::not_applied(), Verdict::transient(), Verdict::permanent()];
    register!(Theirs, |error| SAID[error.0 / 4]);
    register!(Theirs, |error| SAID[error.0 % 4]);

    for pair in 0..16 {
        assert_eq!(anyhow!(Theirs(pair)).classify(), SAID[(pair / 4).max(pair % 4)], "{pair}");
    }
}

#[test]
fn two_rules_for_one_type_both_count_in_a_function_that_returns_it() {
    use std::num::TryFromIntError;

    retry_runtime::register!(TryFromIntError, |_| retry_runtime::Verdict::transient());
    retry_runtime::register!(TryFromIntError, |_| retry_runtime::Verdict::permanent());
    #[retry_runtime::retry(backoff = "none")]
    fn narrow(attempts: &mut u32) -> Result<u8, std::num::TryFromIntError> {
        *attempts += 1;
        u8::try_from(256)
    }
    let mut attempts = 0;
    assert_eq!((narrow(&mut attempts).is_err(), attempts), (true, 1));
}

#[test]
fn an_error_that_is_named_by_its_module_may_still_borrow() {
    mod parser {
        #[derive(Debug, thiserror::Error)]
        #[error("{0}")]
        pub struct Error<'a>(pub &'a str);
    }
    #[retry_runtime::retry(backoff = "none")]
    #[allow(
        unknown_lints,
        mismatched_lifetime_syntaxes,
        reason = "the hidden lifetime is the subject"
    )]
    fn parse(text: &str) -> Result<(), parser::Error> {
        Err(parser::Error(text))
    }
    assert_eq!(parse(&String::from("?")).unwrap_err().0, "?");
}
