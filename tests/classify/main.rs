//! Which errors are retried.

mod chains;
#[cfg(feature = "virtual-time")]
mod classify_option;
mod conditions;
mod depth;
mod derive;
mod derive_verdicts;
#[cfg(all(feature = "reports", feature = "virtual-time"))]
mod eyre_reports;
mod filters;
mod foreign;
#[cfg(feature = "redis")]
mod redis;
#[cfg(feature = "reports")]
mod reports;
mod statuses;
mod throttled;
mod transparent;

use std::error::Error;
use std::io::{self, ErrorKind};

use retry_runtime::{Classify, NotApplied, PermanentError, TransientError, Verdict, retry};

type BoxError = Box<dyn Error + Send + Sync>;

/// Whether a function with these options retries this error, checked to be the same sync and async.
macro_rules! retries {
    ([$($options:tt)*] $ty:ty: $error:expr) => {{
        #[retry(max_attempts = 2, $($options)*)]
        fn blocking(calls: &mut u32, error: impl Fn() -> $ty) -> Result<(), $ty> {
            *calls += 1;
            Err(error())
        }
        #[retry(max_attempts = 2, $($options)*)]
        async fn awaiting(calls: &mut u32, error: impl Fn() -> $ty) -> Result<(), $ty> {
            *calls += 1;
            Err(error())
        }
        let mut calls = [0, 0];
        assert!(retry_tests::time::run(|| blocking(&mut calls[0], || $error.into())).is_err());
        assert!(retry_tests::time::run_async(awaiting(&mut calls[1], || $error.into())).is_err());
        assert_eq!(calls[0], calls[1]);
        calls[0] == 2
    }};
}
use retries;

fn io(kind: ErrorKind) -> io::Error {
    kind.into()
}

fn reset() -> io::Error {
    io(ErrorKind::ConnectionReset)
}

fn refused() -> io::Error {
    io(ErrorKind::ConnectionRefused)
}

/// Has a source, and no verdict of its own.
#[derive(Debug, thiserror::Error)]
#[error("wrapper")]
struct Wrapper<E: Error + 'static>(#[source] E);
