//! Virtual time for tests of retried functions.

mod timeline;
mod timers;

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::vec::Vec;

use timeline::Timeline;
use timers::{Limit, Timer};

use crate::time::Moment;

/// A clock on which the waits of retried functions take no real time, and their jitter is seeded.
///
/// It applies only to code inside [`run`](Self::run) or [`run_async`](Self::run_async), so tests
/// that run in parallel do not affect each other. Time limits, timeouts and breakers follow it.
/// Clones share one clock: give one to each thread or task that the test spawns.
///
/// ```
/// use retry_runtime::{retry, test_util::VirtualTime};
/// use std::time::Duration;
///
/// #[retry(max_attempts = 4, backoff = "fixed", base_delay = "5m")]
/// fn poll_queue() -> Option<String> {
///     None
/// }
///
/// let time = VirtualTime::new();
/// assert_eq!(time.run(poll_queue), None);
/// assert_eq!(time.waits(), [Duration::from_secs(300); 3]);
/// ```
#[derive(Clone, Debug)]
pub struct VirtualTime(Arc<Mutex<Timeline>>);

std::thread_local! {
    static CURRENT: RefCell<Option<VirtualTime>> = const { RefCell::new(None) };
}

impl VirtualTime {
    /// A clock whose jitter has the seed 0.
    #[must_use]
    pub fn new() -> Self {
        Self::seeded(0)
    }

    /// A clock whose jitter has this seed.
    #[must_use]
    pub fn seeded(seed: u64) -> Self {
        Self(Arc::new(Mutex::new(Timeline::new(Moment::now(), seed))))
    }

    /// Runs sync code on this clock.
    pub fn run<R>(&self, code: impl FnOnce() -> R) -> R {
        struct Restore(Option<VirtualTime>);

        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0.take());
            }
        }

        let _outer = Restore(CURRENT.replace(Some(self.clone())));
        code()
    }

    /// Runs a future on this clock, under any executor.
    ///
    /// An attempt that can never wake, such as [`std::future::pending`], reaches its timeout at
    /// once. One that waits for something real, such as a socket, is given the real time.
    pub fn run_async<F: IntoFuture>(&self, future: F) -> impl Future<Output = F::Output> + use<F> {
        let time = self.clone();
        async move {
            let mut future = pin!(future.into_future());
            poll_fn(|context| time.run(|| future.as_mut().poll(context))).await
        }
    }

    /// Every wait between attempts so far, in the order in which they began.
    #[must_use]
    pub fn waits(&self) -> Vec<Duration> {
        self.timeline().waits.clone()
    }

    /// How far the clock has moved.
    #[must_use]
    pub fn elapsed(&self) -> Duration {
        self.timeline().elapsed()
    }

    /// Moves the clock on: past a breaker's cool-down, or inside a mock to make it slow.
    pub fn advance(&self, duration: Duration) {
        let end = self.timeline().now.after(duration);
        self.advance_to(end);
    }

    /// Wakers run after the lock is released, since an executor may poll from inside one.
    fn advance_to(&self, moment: Moment) {
        let due = self.timeline().advance_to(moment);
        due.into_iter().for_each(std::task::Waker::wake);
    }

    fn timeline(&self) -> MutexGuard<'_, Timeline> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for VirtualTime {
    fn default() -> Self {
        Self::new()
    }
}

/// A retried function may run in a thread-local's destructor, after `CURRENT` is gone.
fn current() -> Option<VirtualTime> {
    CURRENT.try_with(|current| current.borrow().clone()).ok()?
}

pub(crate) fn now() -> Option<Moment> {
    Some(current()?.timeline().now)
}

pub(crate) fn next_seed() -> Option<u64> {
    Some(current()?.timeline().next_seed())
}

/// Takes a sync wait on the virtual clock, if there is one.
pub(crate) fn skip_wait(wait: Duration) -> bool {
    current()
        .inspect(|time| {
            time.timeline().waits.push(wait);
            time.advance(wait);
        })
        .is_some()
}

pub(crate) fn virtual_wait(wait: Duration) -> Option<impl Future<Output = ()>> {
    let time = current()?;
    time.timeline().waits.push(wait);
    let end = time.timeline().now.after(wait);
    let mut timer = Timer::new(time, end);
    Some(poll_fn(move |context| timer.poll_idle(context)))
}

pub(crate) fn virtual_limit(deadline: Moment) -> Option<Limit> {
    Some(Limit::new(Timer::new(current()?, deadline)))
}
