//! An async call as people write it: it takes a `&str`, suspends once, and returns `anyhow`.

use std::future::poll_fn;
use std::hint::black_box;
use std::task::Poll;
use std::time::Duration;

use anyhow::Result;
use backon::Retryable;
use retry_runtime::{
    Budget, Bulkhead, CircuitBreaker, Hedge, Pacer, PerKey, Policy, Retry, TransientError, retry,
    retrying,
};

use super::{Outcome, backon_policy, hand_written_wait, is_reset, operation};

const MINUTE: Duration = Duration::from_mins(1);

static BREAKER: CircuitBreaker = CircuitBreaker::consecutive(5, MINUTE);
static BREAKERS: PerKey<CircuitBreaker> = PerKey::new(|| CircuitBreaker::consecutive(5, MINUTE));
static BUDGET: Budget = Budget::new(10, 0.1);
static PACER: Pacer = Pacer::new();
static BULKHEAD: Bulkhead = Bulkhead::new(64);
static HEDGE: Hedge = Hedge::after(MINUTE);
static RETRY: Retry = Retry::new(Policy::new())
    .breaker(CircuitBreaker::consecutive(5, MINUTE))
    .budget(Budget::standard());
static SHARED_POLICY: Policy = Policy::new().max_attempts(5);

/// A guard that has never been needed has no state to read, which would flatter it.
pub fn give_guards_their_state() {
    drop((BREAKER.clone(), BUDGET.clone()));
}

async fn send(url: &str) -> Outcome {
    let mut has_suspended = false;
    poll_fn(|_| {
        if std::mem::replace(&mut has_suspended, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
    operation(url.len() as u64)
}

pub async fn bare(url: &str) -> Result<u64> {
    Ok(send(url).await?)
}

pub async fn hand_written(url: &str) -> Result<u64> {
    let mut attempt = 0;
    loop {
        match bare(url).await {
            Err(error) if attempt < 4 && is_reset(&error) => {}
            outcome => return outcome,
        }
        tokio::time::sleep(hand_written_wait(attempt)).await;
        attempt += 1;
    }
}

pub async fn backon(url: &str) -> Result<u64> {
    (|| bare(url)).retry(backon_policy()).when(is_reset).await
}

pub async fn tokio_timeout(url: &str) -> Result<u64> {
    tokio::time::timeout(MINUTE, bare(url)).await?
}

#[retry(max_attempts = 5, backoff = "full_jitter", on = TransientError)]
pub async fn derived(url: &str) -> Outcome {
    send(url).await
}

pub async fn expression(url: &str) -> Result<u64> {
    retrying!(max_attempts = 5, on = TransientError, Ok(send(url).await?))
}

#[retry(on = TransientError, attempt = attempt)]
pub async fn call_id(url: &str) -> Result<u64> {
    black_box(attempt.call_id());
    Ok(send(url).await?)
}

#[retry(on = TransientError, breaker = BREAKERS.get(url))]
pub async fn per_key(url: &str) -> Result<u64> {
    Ok(send(url).await?)
}

macro_rules! with_options {
    ($($name:ident($($options:tt)*);)*) => {$(
        #[retry(on = TransientError, $($options)*)]
        pub async fn $name(url: &str) -> Result<u64> {
            Ok(send(url).await?)
        }
    )*};
}

with_options! {
    ours(max_attempts = 5, backoff = "full_jitter");
    policy(policy = *black_box(&SHARED_POLICY));
    own_waits(backoff = [MINUTE; 4]);
    filters(except = std::io::ErrorKind::TimedOut, when = is_reset);
    until(until = |length| *length > 0);
    hooks(on_retry = |_, attempt| { black_box(attempt.number()); }, fallback = |_| Ok(0));
    max_elapsed(max_elapsed = "1m");
    reset_after(reset_after = "1m");
    breaker_and_budget(breaker = BREAKER, budget = BUDGET);
    with(with = RETRY);
    bulkhead(bulkhead = BULKHEAD);
    pacer(pacer = PACER);
    hedge(hedge = HEDGE);
    attempt_timeout(attempt_timeout = "1m");
    everything(
        breaker = BREAKER, budget = BUDGET, bulkhead = BULKHEAD, attempt_timeout = "1m",
        total_timeout = "2m", fallback = |_| Ok(0),
    );
}
