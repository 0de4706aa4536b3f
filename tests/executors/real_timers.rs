//! The built-in timers are the subject here, so these waits are real, and short. Only lower bounds
//! are asserted.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Wake};
use std::time::Instant;

use futures::FutureExt;
use futures::future::{select, try_join_all};

use super::{Duration, Flaky, block_on, io, millis, pending, retry};

/// Hangs once, fails once, and then succeeds.
#[retry(attempt = attempt, attempt_timeout = "20ms", total_timeout = "1h", backoff = "fixed", base_delay = "10ms")]
pub async fn troubled() -> io::Result<u32> {
    match attempt.number() {
        1 => pending().await,
        2 => Err(io::ErrorKind::ConnectionReset.into()),
        number => Ok(number),
    }
}

#[track_caller]
pub fn assert_waits_and_times_out(run: impl FnOnce() -> io::Result<u32>) {
    let start = Instant::now();
    assert_eq!(run().unwrap(), 3);
    assert!(start.elapsed() >= millis(39));
}

#[test]
fn under_futures_executor() {
    assert_waits_and_times_out(|| block_on(troubled()));
}

#[cfg(feature = "smol")]
#[test]
fn under_smol() {
    assert_waits_and_times_out(|| smol::block_on(smol::spawn(troubled())));
}

#[test]
fn under_tokio_with_and_without_its_timer() {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    for runtime in [builder.build().unwrap(), builder.enable_time().build().unwrap()] {
        assert_waits_and_times_out(|| runtime.block_on(troubled()));
    }
}

#[tokio::test]
async fn a_wait_ends_under_another_block_on_inside_tokio() {
    #[retry(backoff = "fixed", base_delay = "20ms", attempt_timeout = "1h")]
    async fn call(flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
    assert_waits_and_times_out(|| block_on(call(&Flaky::failing(2))));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn many_at_once_all_end_and_none_early() {
    #[retry(attempt = attempt, attempt_timeout = delay, backoff = "fixed", base_delay = delay)]
    async fn hangs_once(delay: Duration) -> Option<()> {
        if attempt.number() == 1 { pending().await } else { Some(()) }
    }
    let calls = (0..2000).map(|index| {
        tokio::spawn(async move {
            let (start, delay) =
                (Instant::now(), Duration::from_micros(1000 + index * 7919 % 50_000));
            // A timer that is dropped, sooner or later than the others, must not disturb them.
            assert_eq!(hangs_once(delay * 3 / 2).now_or_never(), None);
            hangs_once(delay).await.is_some() && start.elapsed() >= 2 * delay
        })
    });
    assert!(try_join_all(calls).await.unwrap().into_iter().all(|was_in_time| was_in_time));
}

#[test]
fn a_short_wait_does_not_queue_behind_a_long_one() {
    #[retry(backoff = "fixed", base_delay = "1d")]
    async fn patient() -> Option<()> {
        None
    }
    let mut long = Box::pin(patient());
    assert_eq!(long.as_mut().now_or_never(), None);
    assert_waits_and_times_out(|| block_on(troubled()));
}

#[test]
fn a_waker_that_panics_stops_no_other_timer() {
    struct Panicking;

    impl Wake for Panicking {
        fn wake(self: Arc<Self>) {
            std::panic::resume_unwind(Box::new("a broken executor"));
        }
    }
    let (mut call, waker) = (Box::pin(troubled()), Arc::new(Panicking).into());
    assert!(call.as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
    assert_waits_and_times_out(|| block_on(troubled()));
}

#[test]
fn a_sync_function_blocks_its_thread() {
    #[retry(backoff = "fixed", base_delay = "20ms")]
    fn call(flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
    assert_waits_and_times_out(|| call(&Flaky::failing(2)));
}

#[test]
fn the_longest_waits_and_timeouts_do_not_panic_or_end() {
    #[retry(backoff = "fixed", base_delay = long)]
    async fn waits(long: Duration) -> Option<()> {
        None
    }
    #[retry(attempt_timeout = long, total_timeout = long)]
    async fn hangs(long: Duration) -> Option<()> {
        pending().await
    }
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let paused = builder.enable_time().start_paused(true).build().unwrap();
    for long in
        [Duration::MAX, Duration::from_nanos(u64::MAX / 2 - 1), Duration::from_secs(1 << 32)]
    {
        let calls = || select(Box::pin(waits(long)), Box::pin(hangs(long)));
        let mut waiting = calls();
        assert!((&mut waiting).now_or_never().is_none());
        assert_waits_and_times_out(|| block_on(troubled()));
        assert!(waiting.now_or_never().is_none());
        assert!(paused.block_on(async { calls().now_or_never().is_none() }));
    }
}

#[tokio::test(start_paused = true)]
async fn a_zero_wait_lets_other_tasks_run() {
    static READY: AtomicBool = AtomicBool::new(false);

    #[retry(backoff = "none", max_attempts = 1000)]
    async fn poll() -> Option<()> {
        READY.load(Ordering::SeqCst).then_some(())
    }
    tokio::spawn(async { READY.store(true, Ordering::SeqCst) });
    assert_eq!(poll().await, Some(()));
}
