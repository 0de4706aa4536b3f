//! The classifier sees through every kind of wrapping.

use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use retry_runtime::RetryError;

use super::{
    BoxError, Classify, Error, ErrorKind, NotApplied, PermanentError, TransientError, Verdict,
    Wrapper, io, refused, reset, retries, retry,
};

#[test]
fn io_kinds() {
    use ErrorKind::*;

    assert!(retries!([on = NotApplied] std::io::Error: ConnectionRefused));
    assert!(retries!([on = TransientError] std::io::Error: ConnectionRefused));
    for kind in [
        HostUnreachable,
        NetworkUnreachable,
        UnexpectedEof,
        ConnectionReset,
        ConnectionAborted,
        BrokenPipe,
        TimedOut,
        Interrupted,
        WouldBlock,
        ResourceBusy,
    ] {
        assert!(!retries!([on = NotApplied] std::io::Error: kind), "{kind}");
        assert!(retries!([on = TransientError] std::io::Error: kind), "{kind}");
    }
    for kind in [NotFound, PermissionDenied, InvalidData, Other] {
        assert!(!retries!([on = TransientError] std::io::Error: kind), "{kind}");
        assert!(retries!([] std::io::Error: kind), "{kind}");
    }
}

#[test]
fn every_wrapping_of_a_transient_error() {
    let boxed = || BoxError::from(reset());
    let shared = || Arc::<dyn Error + Send + Sync>::from(boxed());
    assert!(
        retries!([on = TransientError] std::io::Error: std::io::Error::other(std::io::Error::other(reset())))
    );
    assert!(retries!([on = TransientError] BoxError: reset()));
    assert!(retries!([on = TransientError] Box<dyn Error>: Wrapper(Wrapper(reset()))));
    assert!(retries!([on = TransientError] Arc<dyn Error + Send + Sync>: boxed()));
    assert!(retries!([on = TransientError] Arc<std::io::Error>: reset()));
    assert!(retries!([on = TransientError] BoxError: Wrapper(Box::new(reset()))));
    assert!(retries!([on = TransientError] BoxError: Wrapper(Arc::new(reset()))));
    assert!(retries!([on = TransientError] BoxError: Wrapper(shared())));
    assert!(retries!([on = TransientError] anyhow::Error: reset()));
    assert!(
        retries!([on = TransientError] anyhow::Error: anyhow!(Wrapper(reset())).context("a").context("b"))
    );
    assert!(retries!([on = TransientError] anyhow::Error: anyhow!(boxed())));
    assert!(
        retries!([on = TransientError] anyhow::Error: anyhow::Error::from_boxed(boxed()).context("a"))
    );
    assert!(retries!([on = TransientError] anyhow::Error: anyhow::Error::msg(reset())));
    assert!(
        retries!([on = TransientError] anyhow::Error: anyhow!("a").context(TransientError::new("b")).context("c"))
    );
    assert!(retries!([on = TransientError] BoxError: anyhow!(reset()).context("a")));
    assert!(!retries!([on = TransientError] anyhow::Error: anyhow!("unknown")));
}

#[test]
fn the_outermost_verdict_wins() {
    assert!(!retries!([] anyhow::Error: PermanentError::new(reset())));
    assert!(!retries!([] anyhow::Error: anyhow!(reset()).context(PermanentError::new("give up"))));
    assert!(!retries!([] std::io::Error: PermanentError::new("bad input")));
    assert!(!retries!([] Wrapper<PermanentError>: Wrapper(PermanentError::new("bad input"))));
    assert!(retries!([] anyhow::Error: TransientError::new(PermanentError::new("x"))));
    assert!(!retries!([on = NotApplied] anyhow::Error: TransientError::new(refused())));
}

#[test]
fn a_hint_is_found_beneath_the_verdict() {
    let hinted = TransientError::new("busy").after(Duration::from_secs(4));
    assert_eq!(
        Verdict::of(&TransientError::new(Wrapper(hinted))).retry_after(),
        Some(Duration::from_secs(4))
    );
}

#[test]
fn the_end_of_a_nested_call() {
    assert!(retries!([on = TransientError] anyhow::Error: RetryError::timed_out(true)));
    assert!(!retries!([on = NotApplied] std::io::Error: RetryError::timed_out(true)));
    assert!(!retries!([] std::io::Error: RetryError::circuit_open(false)));
    assert!(retries!([on = NotApplied] anyhow::Error: RetryError::timed_out(false)));
    let full = |attempted| Verdict::of(&RetryError::bulkhead_full(attempted));
    assert!(full(false).is_not_applied());
    assert!(full(true).is_transient() && !full(true).is_not_applied());
}

#[test]
fn verdicts_are_equal_by_class_hint_and_reason() {
    assert_eq!(Verdict::of(&Wrapper(reset())), reset().classify());
    assert_ne!(Verdict::transient(), Verdict::not_applied());
    assert_ne!(Verdict::transient(), Verdict::transient().after(Duration::ZERO));
    assert_ne!(Verdict::transient(), Verdict::transient().do_not_retry());
    assert_ne!(Verdict::transient(), Verdict::transient().because("busy"));
}

#[test]
fn an_unknown_verdict_leaves_it_to_the_causes_however_it_was_made() {
    #[derive(Debug, thiserror::Error)]
    #[error("the commit failed, and so did the rollback")]
    struct Commit {
        source: std::io::Error,
        rollback: std::fmt::Error,
    }

    impl Classify for Commit {
        fn classify(&self) -> Verdict {
            Verdict::of(&self.rollback)
        }
    }
    retry_runtime::register!(Commit);

    let error = Commit { source: reset(), rollback: std::fmt::Error };
    assert_eq!(error.classify(), Verdict::unknown());
    assert_eq!(Verdict::of(&error), reset().classify());
}

/// How often a function with this signature runs when it always gives this error.
macro_rules! runs {
    ([$($generics:tt)*] $ty:ty: $error:expr) => {{
        #[retry(backoff = "none")]
        fn call<$($generics)*>(runs: &mut u32, error: &dyn Fn() -> $ty) -> Result<(), $ty> {
            *runs += 1;
            Err(error())
        }
        let mut runs = 0;
        assert!(call(&mut runs, &|| $error).is_err());
        runs
    }};
}

#[test]
fn a_permanent_error_is_found_behind_a_type_parameter_or_a_borrowing_box() {
    #[derive(Classify)]
    #[classify(permanent)]
    struct Declined;

    let no = || PermanentError::new("no");
    assert_eq!(runs!([E: Error] E: no()), 1);
    assert_eq!(runs!([E: 'static] E: no()), 1);
    assert_eq!(runs!([E: 'static] E: anyhow!("a").context(no())), 1);
    assert_eq!(runs!([E: 'static] E: BoxError::from(no())), 1);
    assert_eq!(runs!([E: 'static] E: Declined), 1);
    assert_eq!(runs!([E: 'static] E: anyhow!("unknown")), 3);
    assert_eq!(runs!([E: From<&'static str>] E: String::new()), 3);
    assert_eq!(runs!(['a] Box<dyn Error + 'a>: no().into()), 1);
    assert_eq!(runs!(['a] Box<dyn Error + 'a>: reset().into()), 3);
}

#[test]
fn a_type_parameter_with_the_right_bound() {
    #[retry(on = TransientError, backoff = "none")]
    fn erased<E: Error + 'static>(calls: &mut u32, error: fn() -> E) -> Result<(), E> {
        *calls += 1;
        Err(error())
    }
    #[retry(on = NotApplied, backoff = "none")]
    fn classified<E: Classify>(calls: &mut u32, error: fn() -> E) -> Result<(), E> {
        *calls += 10;
        Err(error())
    }
    let mut calls = 0;
    assert!(
        erased(&mut calls, reset).is_err()
            && erased(&mut calls, || io(ErrorKind::NotFound)).is_err()
    );
    assert!(classified(&mut calls, refused).is_err() && classified(&mut calls, reset).is_err());
    assert_eq!(calls, 44);
}

#[test]
fn a_marker_displays_as_its_error_and_gives_it_back() {
    let marked = PermanentError::new(Wrapper(reset()));
    assert!(marked.get_ref().is::<Wrapper<std::io::Error>>());
    assert_eq!(marked.to_string(), "wrapper");
    assert_eq!(
        format!("{:#}", anyhow!(marked)),
        "wrapper: not worth retrying: wrapper: connection reset"
    );
    let hinted = TransientError::new("busy").after(Duration::from_secs(2));
    assert_eq!(format!("{hinted:?}"), r#"TransientError { error: "busy", after: 2s }"#);
    assert_eq!(format!("{:#}", anyhow!(hinted)), "busy: worth retrying after 2s: busy");
    assert_eq!(TransientError::new("busy").into_inner().to_string(), "busy");
}

#[test]
fn a_marked_error_stays_the_root_cause() {
    let missing = || io(ErrorKind::NotFound);
    for error in [anyhow!(PermanentError::new(missing())), anyhow!(TransientError::new(missing()))]
    {
        let root = error.root_cause().downcast_ref::<std::io::Error>();
        assert_eq!(root.map(std::io::Error::kind), Some(ErrorKind::NotFound));
    }
}

#[test]
fn of_several_contexts_the_outermost_wins() {
    let (passing, fatal) = (|| TransientError::new("a"), || PermanentError::new("b"));
    assert!(
        anyhow!("root").context(passing()).context("c").context(fatal()).classify().is_permanent()
    );
    assert!(
        anyhow!("root").context(fatal()).context("c").context(passing()).classify().is_transient()
    );
    assert!(anyhow!(BoxError::from(fatal())).context(passing()).classify().is_transient());
}

#[tokio::test(start_paused = true)]
async fn tokios_timeout_is_transient_with_its_outcome_unknown() {
    let timed_out =
        tokio::time::timeout(Duration::from_secs(1), std::future::pending::<()>()).await;
    let verdict = anyhow!(timed_out.unwrap_err()).classify();
    assert!(verdict.is_transient() && !verdict.is_not_applied());
}
