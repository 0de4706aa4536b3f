//! The wait between two attempts.

use core::future::poll_fn;
use core::task::Poll;
use core::time::Duration;
#[cfg(feature = "std")]
use std::{boxed::Box, pin::Pin};

#[cfg(feature = "std")]
use crate::platform::{self, BlockingWait};

/// The wait of a sync function.
#[cfg(feature = "std")]
#[inline]
pub fn block<Wait: BlockingWait + Into<Duration> + Copy>(wait: Wait) {
    if own_sleep_runs(wait.into()) {
        wait.block();
    }
}

/// The wait of an async function. It is boxed to keep the timer out of the function's future.
#[cfg(feature = "std")]
#[cold]
pub fn sleep(wait: Duration) -> Pin<Box<impl Future<Output = ()>>> {
    Box::pin(async move {
        if own_async_sleep_runs(wait).await && !wait.is_zero() {
            platform::elapse(wait).await;
        }
    })
}

/// Whether the wait is still to be taken, which it is unless a test has made it virtual.
#[inline]
pub fn own_sleep_runs(wait: Duration) -> bool {
    #[cfg(feature = "test-util")]
    if crate::test_util::skip_wait(wait) {
        return false;
    }
    let _ = wait;
    true
}

/// Like [`own_sleep_runs`], and yields for a zero wait, which a timer may not.
pub async fn own_async_sleep_runs(wait: Duration) -> bool {
    #[cfg(feature = "test-util")]
    if let Some(virtual_wait) = crate::test_util::virtual_wait(wait) {
        virtual_wait.await;
        return false;
    }
    if wait.is_zero() {
        yield_now().await;
    }
    true
}

fn yield_now() -> impl Future<Output = ()> {
    let mut yielded = false;
    poll_fn(move |context| {
        if core::mem::replace(&mut yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
}
