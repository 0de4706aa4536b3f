//! Our own errors are found where a wrapper shows only their source.

use std::time::Duration;

use anyhow::anyhow;
use retry_runtime::RetryError;

use super::{
    BoxError, ErrorKind, NotApplied, PermanentError, TransientError, Verdict, Wrapper, reset,
    retries, retry,
};

/// It does not derive `Classify`.
#[derive(Debug, thiserror::Error)]
enum AppError {
    #[error(transparent)]
    Fatal(#[from] PermanentError),
    #[error(transparent)]
    Passing(#[from] TransientError),
    #[error(transparent)]
    Nested(#[from] RetryError),
    #[error(transparent)]
    Other(#[from] anyhow::Error),
}

fn hidden(error: impl Into<AppError>) -> anyhow::Error {
    anyhow!(error.into())
}

#[test]
fn a_permanent_error() {
    let no = || PermanentError::new("no");
    assert!(!retries!([] AppError: PermanentError::new("no")));
    assert!(!retries!([] AppError: anyhow!(PermanentError::new("no"))));
    assert!(!retries!([] BoxError: anyhow!(PermanentError::new("no"))));
    assert!(
        !retries!([on = _, except = PermanentError] anyhow::Error: hidden(PermanentError::new("no")))
    );
    assert!(Verdict::of(&AppError::from(anyhow!(std::io::Error::from(no())))).is_permanent());
}

#[test]
fn a_permanent_error_still_seals_its_causes() {
    assert!(
        !retries!([on = ErrorKind::ConnectionReset] anyhow::Error: hidden(PermanentError::new(Wrapper(reset()))))
    );
    assert!(
        !retries!([on = ErrorKind::ConnectionReset] AppError: PermanentError::new(Wrapper(reset())))
    );
    assert!(retries!([on = ErrorKind::ConnectionReset] AppError: TransientError::new(reset())));
}

#[test]
fn a_transient_error_and_its_wait() {
    let wait = Duration::from_secs(4);
    let busy = || TransientError::new("busy").after(wait);
    let expected = Verdict::transient().after(wait).because("marked transient");
    assert_eq!(Verdict::of(&AppError::from(busy())), expected);
    assert_eq!(Verdict::of(&*BoxError::from(anyhow!(busy()))), expected);
}

#[test]
fn the_end_of_a_nested_call() {
    use RetryError::NotReady;

    for attempted in [true, false] {
        for end in [
            RetryError::bulkhead_full(attempted),
            RetryError::circuit_open(attempted),
            RetryError::timed_out(attempted),
            NotReady,
        ] {
            assert_eq!(Verdict::of(&AppError::from(end.clone())), Verdict::of(&end), "{end:?}");
        }
    }
    assert!(!retries!([] AppError: RetryError::circuit_open(true)));
    assert!(retries!([on = NotApplied] anyhow::Error: hidden(RetryError::timed_out(false))));
    assert!(retries!([on = RetryError::NotReady] anyhow::Error: hidden(NotReady)));
    assert_eq!(
        format!("{:#}", hidden(RetryError::timed_out(false))),
        "the call timed out (no attempt ran): ended by the retry policy"
    );
}

#[cfg(feature = "http")]
#[test]
fn a_status_error_and_its_wait() {
    use reqwest::header::{HeaderMap, HeaderValue, RETRY_AFTER};
    use retry_runtime::http::StatusError;

    #[derive(Debug, thiserror::Error)]
    #[error(transparent)]
    struct Fetch(StatusError);

    fn failed(status: u16, wait: Option<u16>) -> StatusError {
        let headers = wait.map(|wait| (RETRY_AFTER, HeaderValue::from(wait)));
        StatusError::check(status.try_into().unwrap(), &HeaderMap::from_iter(headers)).unwrap_err()
    }
    assert!(!retries!([] Fetch: Fetch(failed(404, None))));
    assert!(!retries!([] BoxError: anyhow!(failed(404, None))));
    assert!(retries!([on = StatusError] anyhow::Error: Fetch(failed(404, None))));
    let limited = Fetch(failed(429, Some(30)));
    assert_eq!(Verdict::of(&limited).retry_after(), Some(Duration::from_secs(30)));
    let report = anyhow!(limited);
    assert!(report.root_cause().is::<StatusError>());
    assert_eq!(format!("{report:#}"), "HTTP status 429: Too Many Requests, retry after 30s");
}
