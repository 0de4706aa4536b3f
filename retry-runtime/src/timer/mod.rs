//! Waking a task at a moment, under any executor.

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
mod alarm;
#[cfg_attr(all(target_family = "wasm", target_os = "unknown"), path = "web.rs")]
#[cfg_attr(
    all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))),
    path = "tokio.rs"
)]
#[cfg_attr(
    all(not(feature = "tokio"), not(all(target_family = "wasm", target_os = "unknown"))),
    path = "thread.rs"
)]
mod real;
#[cfg(feature = "test-util")]
mod simulated;

use std::pin::Pin;
use std::task::{Context, Poll};

use real::RealTimer;
#[cfg(feature = "test-util")]
use {crate::clock::simulation::Simulation, simulated::VirtualTimer, std::boxed::Box};

use crate::clock::Moment;

#[cfg(feature = "test-util")]
type Simulated = Option<Box<VirtualTimer>>;
#[cfg(not(feature = "test-util"))]
type Simulated = Option<std::convert::Infallible>;

pin_project_lite::pin_project! {
    pub(crate) struct Timer {
        due: Moment,
        // Set only once it is polled, so that work which is ready at once starts no timer.
        #[pin]
        real: RealTimer,
        simulated: Simulated,
    }
}

impl Timer {
    pub const NEVER: Self = Self { due: Moment::NEVER, real: RealTimer::UNSET, simulated: None };

    pub fn new(due: Moment) -> Self {
        Self { due, real: RealTimer::UNSET, simulated: simulate(due) }
    }

    /// Gives a timer that is [`NEVER`](Self::NEVER) its moment.
    #[inline]
    pub fn start(self: Pin<&mut Self>, due: Moment) {
        let this = self.project();
        (*this.due, *this.simulated) = (due, simulate(due));
    }

    pub fn due(&self) -> Moment {
        self.due
    }

    /// Polls for a task that has nothing else to wake it.
    pub fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let mut this = self.project();
        #[cfg(feature = "test-util")]
        if let Some(timer) = this.simulated {
            return timer.poll_idle(context);
        }
        let polled = poll_real(this.real.as_mut(), *this.due, context);
        #[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
        if polled.is_pending() {
            return this.real.poll_backstop(*this.due, context.waker());
        }
        polled
    }

    /// Polls `work`, and gives `None` if the moment comes before it is ready.
    #[inline]
    pub fn race<T>(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        work: impl FnOnce(&mut Context<'_>) -> Poll<T>,
    ) -> Poll<Option<T>> {
        let this = self.project();
        let due = *this.due;
        #[cfg(feature = "test-util")]
        if let Some(timer) = this.simulated.as_mut().filter(|_| due != Moment::NEVER) {
            return timer.race(context, work, |due, context| poll_real(this.real, due, context));
        }
        match work(context) {
            Poll::Ready(output) => Poll::Ready(Some(output)),
            Poll::Pending => poll_real(this.real, due, context).map(|()| None),
        }
    }
}

#[inline]
#[cfg_attr(not(feature = "test-util"), expect(unused_variables))]
fn simulate(due: Moment) -> Simulated {
    #[cfg(feature = "test-util")]
    return Simulation::current().map(|time| Box::new(VirtualTimer::new(time, due)));
    #[cfg(not(feature = "test-util"))]
    None
}

#[inline]
fn poll_real(timer: Pin<&mut RealTimer>, due: Moment, context: &mut Context<'_>) -> Poll<()> {
    if due == Moment::NEVER { Poll::Pending } else { timer.poll(due, context) }
}
