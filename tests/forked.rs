//! Workers forked from one parent neither retry in step nor hang. There is one test, so that the only
//! threads at a fork are those that it means to have.
#![cfg(unix)]

use std::collections::HashSet;
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use futures::FutureExt;
use futures::executor::block_on;
use retry_runtime::{Policy, retry};
use retry_tests::script::{millis, secs};

/// What `work` gives in a forked child, or `None` if it panics or hangs.
#[expect(unsafe_code)]
fn in_child(work: impl FnOnce() -> u128) -> Option<u128> {
    let (mut parent_end, mut child_end) = UnixStream::pair().unwrap();
    // SAFETY: the child leaves through `_exit`, or is ended by its alarm.
    let child = unsafe { libc::fork() };
    if child == 0 {
        // SAFETY: it only sets a timer.
        unsafe { libc::alarm(60) };
        let sent = catch_unwind(AssertUnwindSafe(|| child_end.write_all(&work().to_le_bytes())));
        // SAFETY: it only ends the child.
        unsafe { libc::_exit(sent.is_err().into()) };
    }
    drop(child_end);
    let mut bytes = [0; 16];
    let read = parent_end.read_exact(&mut bytes);
    // SAFETY: no status is asked for.
    assert_eq!(unsafe { libc::waitpid(child, std::ptr::null_mut(), 0) }, child);
    read.ok().map(|()| u128::from_le_bytes(bytes))
}

#[retry(attempt = attempt)]
fn call_id() -> Option<u128> {
    Some(attempt.call_id().as_u128())
}

fn jitter() -> u128 {
    Policy::new().base_delay(secs(1000)).delays().next().unwrap().as_nanos()
}

/// Times out, waits, and gives 2.
#[retry(attempt = attempt, attempt_timeout = delay, backoff = "fixed", base_delay = delay)]
async fn hangs_once(delay: Duration) -> Option<u128> {
    if attempt.number() == 1 { std::future::pending().await } else { Some(attempt.number().into()) }
}

#[retry(attempt = attempt, backoff = "fixed", base_delay = "200ms")]
async fn fails_once() -> Option<u128> {
    (attempt.number() == 2).then_some(2)
}

fn use_timers() -> u128 {
    block_on(hangs_once(millis(1))).unwrap()
}

#[test]
fn forked_children() {
    have_their_own_jitter_and_call_ids();
    have_timers_of_their_own();
    finish_what_was_pending_at_the_fork();
    are_not_held_up_by_the_parents_threads();
}

fn have_their_own_jitter_and_call_ids() {
    for draw in [jitter, || call_id().unwrap()] {
        let mut seen = HashSet::from([draw()]);
        seen.extend((0..4).map(|_| in_child(draw).unwrap()));
        assert_eq!(seen.len(), 5);
    }
}

fn have_timers_of_their_own() {
    use_timers();
    assert_eq!(in_child(use_timers), Some(2));
    assert_eq!(in_child(|| use_timers() + in_child(use_timers).unwrap()), Some(4));

    // The parent's runtime has no threads in the child, so its timer cannot end the wait.
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let _inside = runtime.enter();
    assert_eq!(in_child(|| block_on(fails_once()).unwrap()), Some(2));
}

fn finish_what_was_pending_at_the_fork() {
    for mut call in [fails_once().boxed(), hangs_once(millis(200)).boxed()] {
        assert_eq!((&mut call).now_or_never(), None);
        assert_eq!(in_child(|| block_on(&mut call).unwrap()), Some(2));
        assert_eq!(block_on(call), Some(2));
    }
}

fn are_not_held_up_by_the_parents_threads() {
    let is_over = AtomicBool::new(false);
    let all_finished = std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                while !is_over.load(Relaxed) {
                    hangs_once(secs(1)).now_or_never();
                }
            });
        }
        let all_finished = (0..50).all(|_| {
            let mut dropped_in_child = Box::pin(hangs_once(secs(1)));
            dropped_in_child.as_mut().now_or_never();
            let work = || {
                drop(dropped_in_child);
                use_timers()
            };
            in_child(work) == Some(2)
        });
        is_over.store(true, Relaxed);
        all_finished
    });
    assert!(all_finished);
}
