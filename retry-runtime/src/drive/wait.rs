//! The wait between two attempts.

use core::task::{Context, Poll};
use core::time::Duration;

#[cfg(feature = "std")]
use super::timer::Timer;
#[cfg(feature = "test-util")]
use crate::clock::simulation::Simulation;

pub enum Wait {
    /// The attempt has begun.
    Over,
    Due(Duration),
    /// Nothing is left of it, and the attempt has yet to begin.
    Taken,
    #[cfg(feature = "std")]
    Timing(Timer),
}

impl Wait {
    /// A zero wait stays due as well, so that async code yields even if the user's timer does not.
    #[inline]
    pub(super) fn hand_over(&mut self) -> Option<Duration> {
        #[cfg(feature = "test-util")]
        if Simulation::current().is_some() {
            return None;
        }
        let Self::Due(wait) = *self else { return None };
        if !wait.is_zero() {
            *self = Self::Taken;
        }
        Some(wait)
    }

    /// Takes the wait on this thread, and leaves it `Over`.
    #[inline]
    pub(super) fn block(&mut self) {
        let Self::Due(wait) = core::mem::replace(self, Self::Over) else { return };
        #[cfg(feature = "test-util")]
        if let Some(simulation) = Simulation::current() {
            return simulation.advance_to(simulation.begin_wait(wait));
        }
        // Where a thread cannot sleep, only a function with its own `sleep` compiles.
        if !wait.is_zero() {
            #[cfg(feature = "std")]
            std::thread::sleep(wait);
        }
    }

    /// Leaves it `Over` once it is ready.
    pub(super) fn poll(&mut self, context: &mut Context<'_>) -> Poll<()> {
        if let Self::Due(wait) = *self {
            *self = Self::begin(wait);
            if matches!(self, Self::Taken) {
                context.waker().wake_by_ref();
                return Poll::Pending;
            }
        }
        #[cfg(feature = "std")]
        if let Self::Timing(timer) = self {
            core::task::ready!(timer.poll(context));
        }
        *self = Self::Over;
        Poll::Ready(())
    }

    #[cfg_attr(not(feature = "std"), expect(unused_variables))]
    fn begin(wait: Duration) -> Self {
        #[cfg(feature = "test-util")]
        if let Some(simulation) = Simulation::current() {
            return Self::Timing(Timer::new(simulation.begin_wait(wait)));
        }
        #[cfg(feature = "std")]
        if !wait.is_zero() {
            return Self::Timing(Timer::new(crate::clock::Moment::now().after(wait)));
        }
        Self::Taken
    }
}
