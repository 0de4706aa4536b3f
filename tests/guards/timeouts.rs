use std::future::pending;

use retry_runtime::{NotApplied, TransientError};
use tokio::time::Instant;

use super::{
    BreakerState, CircuitBreaker, Duration, Flaky, REFUSED, RetryError, ending, io, millis, retry,
    secs, sleep,
};

const TIMED_OUT: Option<RetryError> = Some(RetryError::timed_out(true));

/// Hangs for as long as `flaky` would fail.
async fn hang(flaky: &Flaky) -> io::Result<u32> {
    match flaky.call() {
        Ok(call) => Ok(call),
        Err(_) => pending().await,
    }
}

async fn timed<F: Future>(call: F) -> (F::Output, Duration) {
    let start = Instant::now();
    (call.await, start.elapsed())
}

#[tokio::test(start_paused = true)]
async fn an_attempt_that_times_out_is_retried() {
    #[retry(attempt_timeout = "2s", backoff = "fixed", base_delay = "1s")]
    async fn call(flaky: &Flaky) -> io::Result<u32> {
        hang(flaky).await
    }
    let (result, took) = timed(call(&Flaky::failing(2))).await;
    assert_eq!((result.unwrap(), took), (3, secs(6)));
    let (result, took) = timed(call(&Flaky::down())).await;
    assert_eq!(result.as_ref().unwrap_err().kind(), io::ErrorKind::TimedOut);
    assert_eq!((ending(result), took), (TIMED_OUT, secs(8)));
}

#[tokio::test(start_paused = true)]
async fn not_applied_does_not_repeat_an_attempt_that_timed_out() {
    #[retry(attempt_timeout = "2s", on = NotApplied | io::ErrorKind::NotFound)]
    async fn write(flaky: &Flaky) -> io::Result<u32> {
        hang(flaky).await
    }
    #[retry(attempt_timeout = "2s", on = TransientError)]
    async fn read(flaky: &Flaky) -> io::Result<u32> {
        hang(flaky).await
    }
    let flaky = Flaky::failing(2);
    assert_eq!((ending(write(&flaky).await), flaky.calls()), (TIMED_OUT, 1));
    assert_eq!(read(&flaky).await.unwrap(), 3);
}

#[tokio::test(start_paused = true)]
async fn the_total_timeout_cancels_the_running_attempt() {
    #[retry(
        attempt_timeout = "2s",
        total_timeout = "4s",
        max_attempts = 9,
        backoff = "fixed",
        base_delay = "1s"
    )]
    async fn call(flaky: &Flaky) -> io::Result<u32> {
        hang(flaky).await
    }
    let down = Flaky::down();
    let (result, took) = timed(call(&down)).await;
    assert_eq!((ending(result), took, down.calls()), (TIMED_OUT, secs(4), 2));
}

#[tokio::test(start_paused = true)]
async fn no_wait_begins_that_would_end_past_the_total_timeout() {
    #[retry(total_timeout = "5s", max_attempts = 9, backoff = "fixed", base_delay = "2s")]
    async fn call(flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
    let (result, took) = timed(call(&Flaky::down())).await;
    assert_eq!((result.unwrap_err().kind(), took), (io::ErrorKind::ConnectionReset, secs(4)));
}

#[tokio::test(start_paused = true)]
async fn no_attempt_begins_after_the_total_timeout() {
    #[retry(total_timeout = "5s", backoff = "fixed", base_delay = "5s")]
    async fn call(flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
    let down = Flaky::down();
    assert_eq!((ending(call(&down).await), down.calls()), (TIMED_OUT, 1));
}

#[tokio::test(start_paused = true)]
async fn the_total_timeout_covers_hooks() {
    #[retry(total_timeout = "5s", on_retry = |_, _| pending::<()>().await)]
    async fn retry_hook(flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
    #[retry(total_timeout = "5s", max_attempts = 1, on_give_up = |_, _| pending::<()>().await)]
    async fn last_hook(flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
    #[retry(total_timeout = "5s", when = |_| pending().await)]
    async fn filter(flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
    #[retry(total_timeout = "5s", until = |_| pending().await)]
    async fn readiness(flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
    let down = Flaky::down();
    for (result, took) in [
        timed(retry_hook(&down)).await,
        timed(filter(&down)).await,
        timed(readiness(&Flaky::failing(0))).await,
    ] {
        assert_eq!((ending(result), took), (TIMED_OUT, secs(5)));
    }
    let (result, took) = timed(last_hook(&down)).await;
    assert_eq!((result.unwrap_err().kind(), took), (io::ErrorKind::ConnectionReset, secs(5)));
}

#[tokio::test(start_paused = true)]
async fn the_dead_letter_and_the_fallback_still_run_after_the_total_timeout() {
    #[retry(
        total_timeout = "5s",
        on_give_up = |error, _| { sleep(secs(1)).await; queue.push(error.kind()); },
        fallback = |_| { sleep(secs(60)).await; Ok(7) },
    )]
    async fn call(queue: &mut Vec<io::ErrorKind>) -> io::Result<u32> {
        pending().await
    }
    let mut queue = vec![];
    assert_eq!((call(&mut queue).await.unwrap(), queue), (7, vec![io::ErrorKind::TimedOut]));
}

#[tokio::test(start_paused = true)]
async fn a_dependency_that_only_hangs_opens_the_breaker_through_either_timeout() {
    #[retry(breaker = breaker, attempt_timeout = "1s")]
    async fn by_attempt(breaker: &CircuitBreaker) -> io::Result<()> {
        pending().await
    }
    #[retry(breaker = breaker, total_timeout = "1s")]
    async fn by_total(breaker: &CircuitBreaker) -> io::Result<()> {
        pending().await
    }
    let [first, second] = [(); 2].map(|()| CircuitBreaker::consecutive(2, secs(30)));
    for expected in [TIMED_OUT, TIMED_OUT, REFUSED] {
        assert_eq!(
            [ending(by_attempt(&first).await), ending(by_total(&second).await)],
            [expected.clone(), expected]
        );
    }
    assert_eq!([first.state(), second.state()], [BreakerState::Open; 2]);
}

#[tokio::test(start_paused = true)]
async fn extreme_timeouts() {
    #[retry(attempt_timeout = limit, total_timeout = limit)]
    async fn call(limit: Duration) -> io::Result<()> {
        sleep(secs(1)).await;
        Ok(())
    }
    assert!(call(Duration::MAX).await.is_ok());
    assert_eq!(ending(call(Duration::ZERO).await), Some(RetryError::timed_out(false)));
}

#[tokio::test]
async fn an_attempt_that_is_always_busy_still_times_out() {
    #[retry(total_timeout = millis(20))]
    async fn spin() -> io::Result<()> {
        for _ in 0..u32::MAX {
            tokio::task::coop::consume_budget().await;
        }
        Ok(())
    }
    assert_eq!(ending(spin().await), TIMED_OUT);
}

#[tokio::test(start_paused = true)]
async fn the_dead_letter_has_time_when_the_total_timeout_refuses_a_wait() {
    #[retry(
        total_timeout = "5s", max_attempts = "unlimited", backoff = "fixed", base_delay = "700ms",
        on_give_up = |_, attempt| { sleep(secs(1)).await; queue.push(attempt.number()); },
    )]
    async fn call(flaky: &Flaky, queue: &mut Vec<u32>) -> io::Result<u32> {
        flaky.call()
    }
    let mut queue = vec![];
    let (result, took) = timed(call(&Flaky::down(), &mut queue)).await;
    assert_eq!((result.is_err(), took, queue), (true, millis(5900), vec![8]));
}
