//! `Pacer`. Its rate is tested under whole bulk jobs and services, in the `herd` example.

mod bulk;
mod ceilings;
mod ending;
#[cfg(feature = "virtual-time")]
mod events;
mod guards;
#[cfg(feature = "http")]
mod nginx;
mod quotas;
mod strays;
mod threads;
mod turns;
#[cfg(feature = "virtual-time")]
mod virtual_time;

use std::pin::Pin;
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use futures::future::join_all;
use retry_runtime::{Classify, Pacer, RetryError, TransientError, retry};
use retry_tests::script::{millis, secs};
use tokio::time::{Instant, sleep};

#[derive(Debug, PartialEq, thiserror::Error, Classify)]
enum Failure {
    #[error("too many requests")]
    #[classify(throttled, after = 0)]
    Throttled(Option<Duration>),
    #[error("unavailable")]
    #[classify(transient, after = 0)]
    Unavailable(Duration),
    #[error("not found")]
    #[classify(permanent)]
    NotFound,
    #[error(transparent)]
    Ended(#[from] RetryError),
}

/// Gives `reply` once its turn has come.
#[retry(max_attempts = 1, on = TransientError, pacer = pacer)]
async fn answered(pacer: &Pacer, reply: &dyn Fn() -> Failure) -> Result<(), Failure> {
    Err(reply())
}

async fn throttle(pacer: &Pacer, hint: impl Into<Option<Duration>>) {
    let hint = hint.into();
    assert_eq!(answered(pacer, &|| Failure::Throttled(hint)).await, Err(Failure::Throttled(hint)));
}

/// Throttles often enough to be no stray, with no hint.
async fn shut(pacer: &Pacer) {
    for _ in 0..4 {
        throttle(pacer, None).await;
    }
}

/// Gives the time of its attempt.
#[retry(pacer = pacer)]
async fn turn(pacer: &Pacer) -> Result<Instant, Failure> {
    Ok(Instant::now())
}

/// The times from now at which `count` calls that start together are let through.
async fn turns(pacer: &Pacer, count: usize) -> Vec<Duration> {
    let start = Instant::now();
    let times = join_all((0..count).map(|_| turn(pacer))).await;
    times.into_iter().map(|time| time.unwrap() - start).collect()
}

/// Like [`turns`], for calls of these costs whose replies take `reply`.
async fn costed_turns(pacer: &Pacer, costs: &[u32], reply: Duration) -> Vec<Duration> {
    #[retry(pacer = pacer, cost = cost)]
    async fn call(pacer: &Pacer, cost: u32, reply: Duration) -> Result<Instant, Failure> {
        let sent = Instant::now();
        sleep(reply).await;
        Ok(sent)
    }
    let start = Instant::now();
    let times = join_all(costs.iter().map(|cost| call(pacer, *cost, reply))).await;
    times.into_iter().map(|time| time.unwrap() - start).collect()
}

/// Polls a call until it is in the queue. Nothing wakes it from there.
fn queued<F: Future>(call: F) -> Pin<Box<F>> {
    let mut call = Box::pin(call);
    assert!(matches!(call.as_mut().poll(&mut Context::from_waker(Waker::noop())), Poll::Pending));
    call
}
