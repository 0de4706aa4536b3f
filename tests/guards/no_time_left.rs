//! A call or attempt with no time left sends nothing, and says nothing to a breaker.

use std::io;
use std::time::Duration;

use retry_runtime::{BreakerState, Budget, CircuitBreaker, RetryError, retry};
use retry_tests::script::{Flaky, secs};
use tokio::time::advance;

#[tokio::test(start_paused = true)]
async fn it_neither_fails_nor_succeeds_nor_probes() {
    #[retry(attempt_timeout = limits[0], total_timeout = limits[1], breaker = breaker)]
    async fn call(
        limits: [Option<Duration>; 2],
        breaker: &CircuitBreaker,
        flaky: &Flaky,
    ) -> io::Result<u32> {
        flaky.call()
    }
    for spent in [[Some(Duration::ZERO), None], [None, Some(Duration::ZERO)]] {
        let (breaker, healthy) = (CircuitBreaker::consecutive(2, secs(30)), Flaky::failing(0));
        let state_after_expired_calls = async || {
            for _ in 0..3 {
                let error = call(spent, &breaker, &healthy).await.unwrap_err();
                assert_eq!(error.downcast().ok(), Some(RetryError::timed_out(false)));
            }
            breaker.state()
        };
        for expected in [BreakerState::Closed, BreakerState::Open] {
            assert!(call([None; 2], &breaker, &Flaky::down()).await.is_err());
            assert_eq!(state_after_expired_calls().await, expected);
        }
        advance(secs(30)).await;
        assert_eq!(state_after_expired_calls().await, BreakerState::HalfOpen);
        assert_eq!(call([None; 2], &breaker, &healthy).await.unwrap(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_retry_whose_time_went_in_the_wait_is_not_sent_or_paid_for() {
    #[retry(total_timeout = "5s", backoff = "fixed", base_delay = "1s", budget = budget)]
    async fn call(budget: &Budget, flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
    let (budget, flaky) = (Budget::new(3, 0.0), Flaky::failing(1));
    let (result, ()) = tokio::join!(biased; call(&budget, &flaky), advance(secs(6)));
    assert_eq!(result.unwrap_err().downcast().ok(), Some(RetryError::timed_out(true)));
    assert_eq!((flaky.calls(), budget.available()), (1, 3));
}
