//! The built-in timers are the subject here, so these waits are real, and short. Only lower bounds
//! are asserted.

use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Waker};
use std::time::Instant;

use super::{Duration, Flaky, block_on, io, millis, pending, retry};

/// Hangs once, fails once, and then succeeds.
#[retry(attempt = attempt, attempt_timeout = "20ms", total_timeout = "1h", backoff = "fixed", base_delay = "10ms")]
async fn troubled() -> io::Result<u32> {
    match attempt.number() {
        1 => pending().await,
        2 => Err(io::ErrorKind::ConnectionReset.into()),
        number => Ok(number),
    }
}

#[track_caller]
fn assert_waits_and_times_out(run: impl FnOnce() -> io::Result<u32>) {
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

#[test]
fn a_sync_function_blocks_its_thread() {
    #[retry(backoff = "fixed", base_delay = "20ms")]
    fn call(flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
    assert_waits_and_times_out(|| call(&Flaky::failing(2)));
}

#[test]
fn the_longest_wait_does_not_panic_or_end() {
    #[retry(backoff = "fixed", base_delay = Duration::MAX)]
    async fn call() -> Option<()> {
        None
    }
    let is_waiting =
        || Box::pin(call()).as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending();
    assert!(is_waiting());
    assert!(tokio::runtime::Runtime::new().unwrap().block_on(async { is_waiting() }));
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
