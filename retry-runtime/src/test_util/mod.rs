//! Virtual time and injected faults, for tests of retried functions.

mod fault;
mod hang;
mod injector;
mod record;
mod report;
mod run;
mod script;
mod sweep;
mod trial;
mod watched;

use std::any::Any;
use std::fmt;
use std::future::poll_fn;
use std::pin::pin;
use std::time::Duration;
use std::vec::Vec;

pub use fault::Fault;
pub(crate) use injector::Injector;
pub(crate) use record::RaceStage;
pub use report::Report;
pub(crate) use script::Offer;
pub use sweep::{sweep, sweep_async};
pub(crate) use watched::Watched;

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
pub struct VirtualTime {
    clock: Simulation,
    injector: Injector,
    is_clone: bool,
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
        Self { clock: Simulation::new(seed), injector: Injector::default(), is_clone: false }
    }

    /// Runs sync code on this clock.
    pub fn run<R>(&self, code: impl FnOnce() -> R) -> R {
        self.clock.run(|| self.injector.run(code))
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
        self.clock.timeline().waits.clone()
    }

    /// How far the clock has moved.
    #[must_use]
    pub fn elapsed(&self) -> Duration {
        self.clock.timeline().elapsed()
    }

    /// Moves the clock on: past a breaker's cool-down, or inside a mock to make it slow.
    pub fn advance(&self, duration: Duration) {
        let end = self.clock.timeline().now.after(duration);
        self.clock.advance_to(end);
    }
}

/// Faults on demand. A `name` is a call's label, if it has one, such as `http` for `HttpRetry`.
/// Otherwise it is the end of the function's path: `charge`, or `Bank::charge`. A `retrying!` goes by
/// the function that it is in, and an HTTP call also by its method and path: `POST /orders`.
///
/// If no call had a name by the time that the clock is dropped, the drop panics.
impl VirtualTime {
    /// Gives the next attempts of a function one fault each, whichever calls they belong to. A hedged
    /// copy takes one too.
    ///
    /// ```
    /// use retry_runtime::retry;
    /// use retry_runtime::test_util::{Fault, VirtualTime};
    ///
    /// #[retry]
    /// fn charge(charges: &mut u32) -> std::io::Result<()> {
    ///     *charges += 1;
    ///     Ok(())
    /// }
    ///
    /// let (time, mut charges) = (VirtualTime::new(), 0);
    /// time.inject("charge", [Fault::Refused, Fault::ReplyLost]);
    /// assert!(time.run(|| charge(&mut charges)).is_ok());
    /// assert_eq!(charges, 2);
    /// ```
    pub fn inject(
        &self,
        name: &str,
        faults: impl IntoIterator<Item = Fault, IntoIter: Send + 'static>,
    ) {
        self.injector.script(|script| script.inject(name, faults.into_iter()));
    }

    /// Makes the errors for the faults of every function whose error type is `E`. That type must be
    /// `Send + Sync + Unpin` or `Box<dyn Error>`, and be written with no borrow or type parameter in it.
    pub fn supply_errors<E: Any>(&self, make: impl Fn(Fault) -> E + Send + Sync + 'static) {
        self.injector.script(|script| script.supply(None, make));
    }

    /// Like [`supply_errors`](Self::supply_errors), for one function. If `E` is not its error type,
    /// its first fault panics.
    pub fn supply_errors_for<E: Any>(
        &self,
        name: &str,
        make: impl Fn(Fault) -> E + Send + Sync + 'static,
    ) {
        self.injector.script(|script| script.supply(Some(name), make));
    }

    /// Leaves a function out of the [`sweep()`] that this clock belongs to.
    pub fn exempt(&self, name: &str) {
        self.injector.script(|script| script.exempt(name));
    }
}

/// The last clone checks the names too, but that may be in a task, whose panic no test sees.
impl Drop for VirtualTime {
    fn drop(&mut self) {
        let mut state = self.injector.state();
        // With no call so far, a future from `run_async` may have yet to run.
        let is_due = !self.is_clone && !state.calls.is_empty();
        let problem = is_due.then(|| state.take_problem()).flatten();
        drop(state);
        injector::raise(problem);
    }
}

impl Clone for VirtualTime {
    fn clone(&self) -> Self {
        Self { clock: self.clock.clone(), injector: self.injector.clone(), is_clone: true }
    }
}

impl fmt::Debug for VirtualTime {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("VirtualTime").field(&self.clock).finish()
    }
}

impl Default for VirtualTime {
    fn default() -> Self {
        Self::new()
    }
}
