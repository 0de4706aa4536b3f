//! tokio's paused clock, and the states in which its timer cannot fire.

use std::future::pending;
use std::io;
use std::time::Duration;

use futures::executor::block_on;
use retry_runtime::retry;
use retry_tests::script::{Flaky, millis, secs};
use tokio::runtime::Builder;
use tokio::time::{Instant, advance, pause, resume};

use super::real_timers::{assert_waits_and_times_out, troubled};

#[tokio::test(start_paused = true)]
async fn zero_waits_reach_a_time_limit() {
    #[retry(backoff = "none", max_elapsed = "50ms")]
    fn blocking(flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
    #[retry(backoff = "none", max_attempts = "unlimited", max_elapsed = limits[0], total_timeout = limits[1])]
    async fn call(limits: [Option<Duration>; 2], flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }

    let flaky = Flaky::failing(1000);
    assert_eq!((blocking(&flaky).is_err(), flaky.calls()), (true, 51));

    for limits in [[Some(millis(50)), None], [None, Some(millis(50))]] {
        let flaky = Flaky::failing(1000);
        assert_eq!((call(limits, &flaky).await.is_err(), flaky.calls()), (true, 51));
    }
}

#[tokio::test(start_paused = true)]
async fn waits_and_timeouts_of_a_year_take_no_real_time() {
    #[retry(attempt_timeout = "365d", backoff = "fixed", base_delay = "365d")]
    async fn hangs() -> Option<()> {
        pending().await
    }
    let start = Instant::now();
    hangs().await;
    assert_eq!(start.elapsed(), secs(5 * 365 * 86_400));
}

#[tokio::test(start_paused = true)]
async fn after_it_was_set_ahead_and_resumed() {
    advance(secs(86_400)).await;
    resume();
    let start = std::time::Instant::now();
    assert_eq!(troubled().await.unwrap(), 3);
    assert!(start.elapsed() >= millis(39));
}

#[retry(max_attempts = 2, backoff = "fixed", base_delay = "10ms")]
async fn waits(flaky: &Flaky) -> io::Result<u32> {
    flaky.call()
}

#[retry(total_timeout = "10ms")]
async fn times_out() -> Option<()> {
    pending().await
}

async fn wait_and_time_out() {
    let flaky = Flaky::failing(1);
    let (waited, timed_out) = futures::join!(waits(&flaky), times_out());
    assert_eq!((waited.unwrap(), timed_out), (2, None));
}

#[tokio::test]
async fn a_clock_that_is_paused_in_a_wait_ends_it() {
    #[retry(max_attempts = 2, backoff = "fixed", base_delay = "1h")]
    async fn hourly() -> Option<()> {
        None
    }
    let mut call = std::pin::pin!(hourly());
    assert!(futures::poll!(&mut call).is_pending());
    pause();
    assert_eq!(call.await, None);
}

#[tokio::test(start_paused = true)]
async fn real_time_does_not_run_a_timeout_out() {
    #[retry(attempt_timeout = "1ms", max_attempts = 1)]
    async fn slow_setup() -> io::Result<()> {
        // While a blocking task runs, the paused clock does not move.
        Ok(tokio::task::spawn_blocking(|| std::thread::sleep(millis(700))).await?)
    }
    slow_setup().await.unwrap();
}

#[test]
fn in_a_runtime_with_no_timer() {
    let runtime = Builder::new_current_thread().start_paused(true).build().unwrap();
    assert_waits_and_times_out(|| runtime.block_on(troubled()));
}

#[test]
fn when_the_runtime_shuts_down_in_a_wait() {
    let runtime = Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    let mut call = Box::pin(wait_and_time_out());
    assert!(runtime.block_on(async { futures::poll!(&mut call) }).is_pending());
    drop(runtime);
    block_on(call);
}

#[tokio::test(start_paused = true)]
async fn tokios_timer_can_be_asked_for() {
    #[retry(backoff = "fixed", base_delay = "1h", sleep = tokio::time::sleep)]
    async fn call() -> Option<()> {
        None
    }
    let start = Instant::now();
    call().await;
    assert_eq!(start.elapsed(), secs(7200));
}
