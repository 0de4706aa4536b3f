//! eyre's report, which hides what is given to `wrap_err`.

use std::time::Duration;

use eyre::{Report, eyre};
use retry_runtime::retrying;
use retry_runtime::test_util::VirtualTime;

use super::{
    Classify, ErrorKind, NotApplied, PermanentError, TransientError, Verdict, refused, reset,
    retries, retry,
};

fn no() -> PermanentError {
    PermanentError::new("it may have committed")
}

fn again() -> TransientError {
    TransientError::new("not yet")
}

#[test]
fn a_permanent_marker_ends_the_call_under_every_filter() {
    let marked = || Report::new(refused()).wrap_err(no()).wrap_err("saving");
    assert!(retries!([on = NotApplied] Report: Report::new(refused()).wrap_err("saving")));
    assert!(!retries!([] Report: marked()));
    assert!(!retries!([on = TransientError] Report: marked()));
    assert!(!retries!([on = NotApplied, on_retry = |_, _| ()] Report: marked()));
    assert!(!retries!([on = ErrorKind::ConnectionRefused] Report: marked()));
    assert!(retries!([on = _] Report: marked()));
    assert!(retries!([classify = |_| Verdict::transient()] Report: marked()));
}

#[test]
fn a_transient_marker_counts_and_leaves_the_causes_to_the_filters() {
    assert!(!retries!([on = TransientError] Report: eyre!("unknown")));
    assert!(retries!([on = TransientError] Report: eyre!("unknown").wrap_err(again())));
    assert!(!retries!([on = NotApplied] Report: Report::new(refused()).wrap_err(again())));
    assert!(
        retries!([on = ErrorKind::ConnectionReset] Report: Report::new(reset()).wrap_err(again()))
    );

    let time = VirtualTime::new();
    let hinted = || eyre!("busy").wrap_err(again().after(Duration::from_secs(30)));
    assert!(time.run(|| retrying!(max_attempts = 2, Err::<(), _>(hinted()))).is_err());
    assert!(time.elapsed() >= Duration::from_secs(30));
}

#[test]
fn the_outer_of_two_markers_wins() {
    assert!(retries!([] Report: eyre!("a").wrap_err(no()).wrap_err(again())));
    assert!(retries!([] Report: Report::new(no()).wrap_err(again())));
    assert!(!retries!([] Report: eyre!("a").wrap_err(again()).wrap_err(no())));
    assert!(!retries!([] Report: Report::new(again()).wrap_err(no())));
}

#[test]
fn a_marker_is_seen_through_an_alias_and_in_a_derived_error() {
    type Alias = Report;

    #[derive(Debug, thiserror::Error, Classify)]
    enum Failure {
        #[error(transparent)]
        Other(#[from] Report),
    }
    assert!(!retries!([] Alias: Report::new(reset()).wrap_err(no())));
    assert!(!retries!([on = TransientError] Failure: Report::new(reset()).wrap_err(no())));
    assert!(retries!([on = TransientError] Failure: Report::new(reset()).wrap_err("a")));
}

#[test]
fn eyre_may_go_by_the_name_of_anyhow() {
    use eyre as anyhow;

    assert!(retries!([on = TransientError] anyhow::Error: reset()));
    assert!(!retries!([] anyhow::Error: no()));
}

#[test]
fn another_types_downcast_ref_is_left_alone() {
    #[derive(Debug, thiserror::Error)]
    #[error("own")]
    struct Own;

    impl Own {
        fn downcast_ref(&self, wanted: &str) -> bool {
            self.to_string() == wanted
        }
    }
    assert!(retries!([when = |error| error.downcast_ref("own")] Own: Own));
    // In a hook, the method is still `dyn Error`'s own.
    assert!(retries!([when = |error| error.downcast_ref::<Own>().is_some()] super::BoxError: Own));
}
