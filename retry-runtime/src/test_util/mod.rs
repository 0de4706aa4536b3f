//! Virtual time for tests of retried functions.

use std::future::poll_fn;
use std::pin::pin;
use std::time::Duration;
use std::vec::Vec;

use crate::clock::simulation::Simulation;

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
pub struct VirtualTime(Simulation);

impl VirtualTime {
    /// A clock whose jitter has the seed 0.
    #[must_use]
    pub fn new() -> Self {
        Self::seeded(0)
    }

    /// A clock whose jitter has this seed.
    #[must_use]
    pub fn seeded(seed: u64) -> Self {
        Self(Simulation::new(seed))
    }

    /// Runs sync code on this clock.
    pub fn run<R>(&self, code: impl FnOnce() -> R) -> R {
        self.0.run(code)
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
        self.0.timeline().waits.clone()
    }

    /// How far the clock has moved.
    #[must_use]
    pub fn elapsed(&self) -> Duration {
        self.0.timeline().elapsed()
    }

    /// Moves the clock on: past a breaker's cool-down, or inside a mock to make it slow.
    pub fn advance(&self, duration: Duration) {
        let end = self.0.timeline().now.after(duration);
        self.0.advance_to(end);
    }
}

impl Default for VirtualTime {
    fn default() -> Self {
        Self::new()
    }
}
