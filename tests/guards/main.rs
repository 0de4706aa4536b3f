//! Breakers, budgets, bulkheads and timeouts.
#![cfg_attr(not(feature = "virtual-time"), allow(dead_code, unused_imports))]

#[cfg(feature = "virtual-time")]
mod adaptive_recovery;
#[cfg(feature = "virtual-time")]
mod breaker;
#[cfg(feature = "virtual-time")]
mod breaker_counts;
#[cfg(feature = "virtual-time")]
mod breaker_rules;
#[cfg(feature = "virtual-time")]
mod budget;
mod bulkhead;
mod last_failure;
#[cfg(feature = "virtual-time")]
mod model;
mod no_time_left;
#[cfg(feature = "virtual-time")]
mod ownership;
#[cfg(feature = "virtual-time")]
mod per_key;
#[cfg(feature = "virtual-time")]
mod polling;
mod timeout_filters;
#[cfg(feature = "virtual-time")]
mod timeouts;

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

#[cfg(feature = "virtual-time")]
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{BreakerState, Budget, Bulkhead, CircuitBreaker, RetryError, retry};
use retry_tests::in_both_forms;
use retry_tests::script::{Flaky, millis, secs};
use tokio::time::{advance, sleep};

/// The `RetryError` that a call ended with, if it did.
fn ending<T>(result: io::Result<T>) -> Option<RetryError> {
    result.err()?.downcast().ok()
}

const REFUSED: Option<RetryError> = Some(RetryError::circuit_open(false));

fn poll_once<F: Future + ?Sized>(future: &mut Pin<Box<F>>) -> Poll<F::Output> {
    future.as_mut().poll(&mut Context::from_waker(Waker::noop()))
}

/// Polls a call as far as it goes, which must not be to its end.
fn begin<F: Future>(call: F) -> Pin<Box<F>> {
    let mut call = Box::pin(call);
    assert!(poll_once(&mut call).is_pending());
    call
}
