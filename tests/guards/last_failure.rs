//! A `RetryError` does not hide the error that the earlier attempts gave.

use std::error::Error;
use std::future::pending;

use retry_runtime::{TransientError, Verdict};
use retry_tests::logs::Logs;

use super::{Bulkhead, CircuitBreaker, RetryError, io, millis, retry, secs, sleep};

const DENIED: &str = "the role lacks a permission";

/// Fails once with the error, and then hangs.
macro_rules! fails_then_hangs {
    ($ty:ty, $error:expr, $($option:tt)*) => {{
        #[retry(attempt = attempt, $($option)*)]
        async fn call() -> Result<(), $ty> {
            if attempt.number() == 1 { Err($error) } else { pending().await }
        }
        call().await.unwrap_err()
    }};
}

#[tokio::test(start_paused = true)]
async fn after_either_timeout_in_any_error_type() {
    #[derive(Debug, thiserror::Error)]
    enum AppError {
        #[error("{DENIED}")]
        Denied,
        #[error(transparent)]
        Retry(#[from] RetryError),
    }
    let report = format!("the call timed out (at least one attempt ran): {DENIED}");
    let with_causes = anyhow::anyhow!(DENIED).context("listing buckets");
    let error = fails_then_hangs!(
        anyhow::Error,
        anyhow::anyhow!(DENIED).context("listing buckets"),
        total_timeout = "1s"
    );
    assert_eq!(error.source().unwrap().to_string(), format!("{with_causes:#}"));
    assert_eq!(fails_then_hangs!(String, DENIED.into(), attempt_timeout = "1s"), report);
    let error = fails_then_hangs!(io::Error, io::Error::other(DENIED), attempt_timeout = "1s");
    assert_eq!(format!("{:#}", anyhow::Error::new(error)), report);

    let wrapped = fails_then_hangs!(AppError, AppError::Denied, total_timeout = "1s");
    assert_eq!(Verdict::of(&wrapped), Verdict::of(&RetryError::timed_out(true)));
    assert_eq!(format!("{:#}", anyhow::Error::new(wrapped)), report);
}

#[tokio::test(start_paused = true)]
async fn after_a_breaker_or_a_bulkhead_refuses_the_retry() {
    #[retry(backoff = "fixed", base_delay = "50ms", breaker = breaker, bulkhead = places)]
    async fn call(
        breaker: Option<&CircuitBreaker>,
        places: Option<&Bulkhead>,
        takes: u64,
    ) -> anyhow::Result<()> {
        sleep(millis(takes)).await;
        anyhow::bail!(DENIED)
    }
    let (breaker, places) = (CircuitBreaker::consecutive(1, secs(30)), Bulkhead::new(1));
    let after = async |delay, call| {
        sleep(millis(delay)).await;
        Box::pin(call).await
    };
    let (_, open) =
        tokio::join!(call(Some(&breaker), None, 0), after(75, call(Some(&breaker), None, 0)));
    let (full, _) =
        tokio::join!(call(None, Some(&places), 0), after(25, call(None, Some(&places), 1000)));
    for (outcome, expected) in
        [(open, RetryError::circuit_open(true)), (full, RetryError::bulkhead_full(true))]
    {
        let error = outcome.unwrap_err().downcast::<RetryError>().unwrap();
        assert_eq!((error.source().unwrap().to_string().as_str(), error), (DENIED, expected));
    }
}

#[test]
fn logs_hold_it_only_under_log_error() {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .build()
        .unwrap();
    let secret = || TransientError::new("token=hunter2").into();
    let lines_with_secret = |log_error: bool| {
        let call = retry_runtime::retrying!(
            total_timeout = "1s",
            attempt = at,
            log_error = log_error,
            async || -> anyhow::Result<()> {
                if at.number() == 1 { Err(secret()) } else { pending().await }
            }
        );
        Logs::capture(|| runtime.block_on(call)).1.matching("hunter2").len()
    };
    assert_eq!([false, true].map(lines_with_secret), [0, 2]);
}
