//! A pacer beside the other options.

use std::cell::Cell;

use retry_runtime::{Budget, Bulkhead, CircuitBreaker, Hedge};

use super::*;

#[tokio::test(start_paused = true)]
async fn waiting_uses_no_attempt_token_place_or_attempt_timeout() {
    static PACER: Pacer = Pacer::at_most(1, secs(10));
    static BUDGET: Budget = Budget::new(1, 0.0).refill_every(Duration::MAX);
    static BULKHEAD: Bulkhead = Bulkhead::new(1);

    #[retry(pacer = PACER, budget = BUDGET, bulkhead = BULKHEAD, attempt_timeout = "1s", attempt = attempt)]
    async fn call() -> Result<u32, Failure> {
        sleep(millis(900)).await;
        Ok(attempt.number())
    }
    assert!(join_all((0..20).map(|_| call())).await.iter().all(|number| *number == Ok(1)));
    assert_eq!(BUDGET.available(), 1);
}

#[tokio::test(start_paused = true)]
async fn an_open_breaker_refuses_without_a_wait() {
    #[retry(pacer = pacer, breaker = breaker, max_attempts = 1)]
    async fn call(pacer: &Pacer, breaker: &CircuitBreaker) -> Result<(), Failure> {
        Err(Failure::Unavailable(secs(20)))
    }
    let (pacer, breaker) = (Pacer::new(), CircuitBreaker::consecutive(1, secs(5)));
    let start = Instant::now();
    assert!(call(&pacer, &breaker).await.is_err());
    assert_eq!(call(&pacer, &breaker).await, Err(RetryError::circuit_open(false).into()));
    assert_eq!(start.elapsed(), secs(0));

    sleep(secs(5)).await;
    assert_eq!(call(&pacer, &breaker).await, Err(Failure::Unavailable(secs(20))));
    assert_eq!(start.elapsed(), secs(20), "the probe waits its turn");
}

#[tokio::test(start_paused = true)]
async fn a_hedge_sends_no_copy_while_it_is_pacing() {
    #[retry(pacer = pacer, hedge = hedge)]
    async fn copies(pacer: &Pacer, hedge: &Hedge, sent: &Cell<u32>) -> Result<u32, Failure> {
        sent.set(sent.get() + 1);
        sleep(secs(1)).await;
        Ok(sent.get())
    }
    let pacer = Pacer::new();
    pacer.announce(1000, secs(60));
    assert_eq!(copies(&pacer, &Hedge::after(millis(100)), &Cell::new(0)).await, Ok(2));
    shut(&pacer).await;
    assert_eq!(copies(&pacer, &Hedge::after(millis(100)), &Cell::new(0)).await, Ok(1));
}

#[tokio::test(start_paused = true)]
async fn a_throttle_is_heard_whatever_the_filter_does() {
    #[retry(pacer = pacer, when = |_| false)]
    async fn never_retried(pacer: &Pacer) -> Result<(), Failure> {
        Err(Failure::Throttled(Some(secs(2))))
    }
    let pacer = Pacer::new();
    assert!(never_retried(&pacer).await.is_err());
    assert!(pacer.rate().is_some());
}

#[tokio::test(start_paused = true)]
async fn permanent_errors_are_answers_and_raise_the_rate() {
    let pacer = Pacer::new();
    shut(&pacer).await;
    let before = pacer.rate();
    assert!(answered(&pacer, &|| Failure::NotFound).await.is_err());
    assert!(pacer.rate() > before);
}

#[tokio::test(start_paused = true)]
async fn nested_calls_can_share_one() {
    #[retry(pacer = pacer)]
    async fn outer(pacer: &Pacer) -> Result<Instant, Failure> {
        turn(pacer).await
    }
    let (pacer, start) = (Pacer::at_most(1, secs(1)), Instant::now());
    assert_eq!(outer(&pacer).await, Ok(start + secs(1)));
}
