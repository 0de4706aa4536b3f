//! Calls that are cancelled, or panic.

use std::future::pending;
use std::panic::{AssertUnwindSafe, catch_unwind};

use futures::FutureExt;
use tokio::time::{sleep, timeout};

use super::writes::attempts_of_a_write;
use super::*;

/// Fails unless this thread's calls behave as if none had run before.
fn assert_nothing_is_left() {
    assert_eq!(read(&Flaky::failing(2)).unwrap(), 3);
    assert_eq!(block_on(fetch(&Flaky::failing(2))).unwrap(), 3);
    assert_eq!(attempts_of_a_write(|| ()), 3);
    assert_eq!(retrying!(attempt = attempt, Some(attempt.time_left())), Some(None));
}

#[retry(backoff = "none", attempt = attempt)]
fn panics_in_its_second_attempt(service: &Flaky) -> io::Result<u32> {
    let outcome = read(service);
    assert_eq!(attempt.number(), 1, "on purpose");
    outcome
}

#[test]
fn a_panic_leaves_nothing_behind() {
    #[retry(backoff = "none", total_timeout = "1h")]
    async fn outer(service: &Flaky) -> anyhow::Result<u32> {
        fetch(service).await.unwrap_err();
        Ok(panics_in_its_second_attempt(service)?)
    }
    catch_unwind(|| panics_in_its_second_attempt(&Flaky::down())).unwrap_err();
    assert_nothing_is_left();
    catch_unwind(AssertUnwindSafe(|| block_on(outer(&Flaky::down())))).unwrap_err();
    assert_nothing_is_left();
}

#[test]
fn a_call_that_catches_a_panic_has_heard_what_went_before_it() {
    let service = Flaky::down();
    let caught = || catch_unwind(|| panics_in_its_second_attempt(&service)).ok();
    assert_eq!(attempts_of_a_write(|| drop(caught())), 1);
    let before = service.calls();
    assert!(retrying!(max_attempts = 2, backoff = "none", caught()).is_none());
    assert_eq!(service.calls() - before, 2 * (3 + 3));
}

#[retry(backoff = "none")]
async fn hangs_after_a_nested_failure(service: &Flaky) -> io::Result<()> {
    read(service).unwrap_err();
    pending().await
}

#[test]
fn a_suspended_or_cancelled_call_leaves_nothing_behind() {
    let service = Flaky::down();
    let mut call = Box::pin(hangs_after_a_nested_failure(&service));
    assert!((&mut call).now_or_never().is_none());
    assert_nothing_is_left();
    drop(call);
    assert_nothing_is_left();
}

#[test]
fn cancelling_the_call_between_loses_nothing() {
    let service = Flaky::down();
    let cancelled = || hangs_after_a_nested_failure(&service).now_or_never();
    assert!(retrying!(backoff = "none", cancelled()).is_none());
    assert_eq!(service.calls(), 9);
    assert_eq!(attempts_of_a_write(|| drop(cancelled())), 1);
}

#[retry(backoff = "fixed", base_delay = "1m")]
async fn charge(error: ErrorKind) -> io::Result<()> {
    Err(error.into())
}

#[tokio::test(start_paused = true)]
async fn a_call_that_is_cancelled_after_a_lost_reply_may_have_applied() {
    for (error, expected) in [(ErrorKind::ConnectionReset, 1), (ErrorKind::ConnectionRefused, 3)] {
        let mut attempts = 0;
        let outcome: io::Result<()> = retrying!(on = NotApplied, {
            attempts += 1;
            tokio::select! {
                _ = charge(error) => {}
                () = sleep(secs(1)) => {}
            }
            refused()
        });
        assert_eq!((outcome.is_err(), attempts), (true, expected));
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_that_is_cancelled_in_a_retry_may_have_applied() {
    #[retry(on = NotApplied, backoff = "none", attempt = attempt)]
    async fn refused_and_then_slow() -> io::Result<()> {
        if attempt.number() == 1 { refused() } else { pending().await }
    }
    let mut attempts = 0;
    let outcome: io::Result<()> = retrying!(on = NotApplied, {
        attempts += 1;
        timeout(millis(500), refused_and_then_slow()).await.unwrap_err();
        refused()
    });
    assert_eq!((outcome.is_err(), attempts), (true, 1));
}

#[test]
fn calls_nest_in_a_thread_locals_destructor() {
    static SERVICE: Flaky = Flaky::down();
    struct Flush;
    impl Drop for Flush {
        fn drop(&mut self) {
            retrying!(backoff = "none", read(&SERVICE)).unwrap_err();
        }
    }
    thread_local!(static FLUSH: Flush = const { Flush });
    let thread = std::thread::spawn(|| {
        // Destructors run last to first, and tokio's test clock panics after its own has run.
        assert_eq!(tokio::task::try_id(), None);
        FLUSH.with(|_| ());
        retrying!(backoff = "none", read(&Flaky::down())).unwrap_err();
    });
    thread.join().unwrap();
    assert_eq!(SERVICE.calls(), 9);
}

#[test]
fn a_sync_retry_that_panics_may_have_applied() {
    #[retry(backoff = "none", attempt = attempt)]
    fn write() -> io::Result<()> {
        assert_eq!(attempt.number(), 1, "after the write");
        Err(io::ErrorKind::ConnectionRefused.into())
    }
    assert_eq!(attempts_of_a_write(|| drop(catch_unwind(write))), 1);
}
