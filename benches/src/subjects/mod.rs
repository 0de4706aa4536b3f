//! One operation under each library, set to 5 attempts of jittered exponential backoff.

pub mod awaiting;
pub mod blocking;
pub mod guarded;
pub mod one_retry;
pub mod suspending;

use std::hint::black_box;
use std::sync::LazyLock;
use std::time::Duration;

use backon::{BlockingRetryable, ExponentialBuilder, Retryable};
use retry_runtime::{Budget, CircuitBreaker, Classify, retry};

#[derive(Debug, thiserror::Error, Classify)]
#[error("unavailable")]
#[classify(transient)]
pub struct Unavailable(u64);

impl From<retry_runtime::RetryError> for Unavailable {
    fn from(_: retry_runtime::RetryError) -> Self {
        Self(0)
    }
}

pub type Outcome = Result<u64, Unavailable>;

#[inline(never)]
fn operation(input: u64) -> Outcome {
    if black_box(input) == u64::MAX { Err(Unavailable(input)) } else { Ok(input) }
}

fn backon_policy() -> ExponentialBuilder {
    ExponentialBuilder::default()
        .with_min_delay(Duration::from_millis(100))
        .with_max_times(4)
        .with_jitter()
}

fn hand_written_wait(attempt: u32) -> Duration {
    Duration::from_millis(100 << attempt).mul_f64(fastrand::f64())
}

/// The filter that a user of a peer would write by hand.
fn is_reset(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref().map(std::io::Error::kind);
    kind == Some(std::io::ErrorKind::ConnectionReset)
}
