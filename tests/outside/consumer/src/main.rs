//! A user on edition 2021, who has renamed the dependency and forbids every warning.
#![forbid(
    clippy::all,
    clippy::pedantic,
    future_incompatible,
    missing_docs,
    non_camel_case_types,
    non_snake_case,
    rust_2018_idioms,
    trivial_casts,
    trivial_numeric_casts,
    unreachable_pub,
    unsafe_code,
    unused,
    unused_lifetimes,
    unused_qualifications,
    unused_results
)]

use std::cell::RefCell;
use std::time::Duration;
use std::{fmt, io};

use again::{retry, Budget, Bulkhead, CircuitBreaker, Classify, RetryError, TransientError};

static BREAKER: CircuitBreaker = CircuitBreaker::consecutive(5, Duration::from_secs(30));
static BUDGET: Budget = Budget::new(10, 0.1);
static BULKHEAD: Bulkhead = Bulkhead::new(2);

#[derive(Debug, Classify)]
#[classify(crate = again)]
enum QueueError {
    #[classify(transient)]
    Busy,
    Retry(RetryError),
}

impl fmt::Display for QueueError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self:?}")
    }
}

impl std::error::Error for QueueError {}

impl From<RetryError> for QueueError {
    fn from(error: RetryError) -> Self {
        Self::Retry(error)
    }
}

#[retry(crate = again, on = TransientError, base_delay = "1ms")]
fn plain(calls: &RefCell<u32>, label: String) -> Result<String, Box<dyn std::error::Error>> {
    if calls.replace_with(|calls| *calls + 1) < 2 {
        return Err(QueueError::Busy.into());
    }
    let suffix = RefCell::new("!");
    let marked = label + *suffix.borrow();
    Ok(marked)
}

#[retry(crate = again, base_delay = "1ms", keep = left)]
async fn plain_async(mut left: u32) -> Option<u32> {
    left -= std::future::ready(1).await;
    (left == 0).then_some(left)
}

#[retry(crate = again, backoff = [Duration::ZERO; 2], breaker = BREAKER, budget = BUDGET, log_error)]
fn guarded(calls: &mut u32) -> io::Result<u32> {
    *calls += 1;
    Err(io::ErrorKind::ConnectionReset.into())
}

#[retry(
    crate = again,
    max_attempts = 5,
    base_delay = "1ms",
    on = QueueError::Busy | RetryError::TimedOut,
    except = RetryError::BulkheadFull,
    until = |number| *number > 3,
    attempt = attempt,
    attempt_timeout = "20ms",
    total_timeout = "1m",
    breaker = BREAKER,
    budget = BUDGET,
    bulkhead = BULKHEAD,
    on_retry = async |error, _| log.push(error.to_string()),
    on_give_up = |_, _| log.clear(),
    fallback = |_| Ok(0),
)]
async fn everything(log: &mut Vec<String>) -> Result<u32, QueueError> {
    match attempt.number() {
        1 => std::future::pending().await,
        2 => Err(QueueError::Busy),
        number => Ok(number),
    }
}

fn main() {
    let calls = RefCell::new(0);
    assert_eq!((plain(&calls, "done".into()).unwrap().as_str(), calls.take()), ("done!", 3));
    assert_eq!(futures_executor::block_on(plain_async(3)), Some(0));

    let mut calls = 0;
    assert_eq!((guarded(&mut calls).is_err(), calls), (true, 3));

    let mut log = Vec::new();
    assert_eq!(futures_executor::block_on(everything(&mut log)).unwrap(), 4);
    assert_eq!(
        log,
        ["Retry(TimedOut { attempted: true, last_failure: None })", "Busy", "Retry(NotReady)"]
    );
    println!("consumer: ok");
}
