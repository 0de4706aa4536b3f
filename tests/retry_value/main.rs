//! `Retry`, the one value for a dependency's settings, through `with`.
#![cfg(feature = "virtual-time")]

mod reloading;
mod settings;
mod stopping;

use std::io;
use std::time::Duration;

use retry_runtime::{Backoff, Policy, Retry, RetryError, retry, retrying};
use retry_tests::in_both_forms;
use retry_tests::logs::Logs;
use retry_tests::script::{Flaky, millis, secs};

const fn every(wait: Duration) -> Policy {
    Policy::new().backoff(Backoff::Fixed).base_delay(wait)
}

/// The `RetryError` that a call ended with, if it did.
fn ending<T>(result: io::Result<T>) -> Option<RetryError> {
    result.err()?.downcast().ok()
}
