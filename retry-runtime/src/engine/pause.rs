//! Taking the wait between two attempts.

use core::task::{Context, Poll};
use core::time::Duration;
#[cfg(feature = "std")]
use std::{boxed::Box, pin::Pin, sync::Arc};

use super::Call;
#[cfg(feature = "test-util")]
use crate::clock::simulation::Simulation;
#[cfg(feature = "std")]
use {crate::clock::Moment, crate::shared_settings::StopListener, crate::timer::Timer};

pub(super) enum Pause {
    /// The attempt has begun.
    Over,
    Due(Duration),
    /// Nothing is left of it, and the attempt has yet to begin.
    Taken,
    #[cfg(feature = "std")]
    Timing(Pin<Box<Timer>>, Option<StopListener>),
}

impl Call<'_> {
    /// Hands the wait over to the user's `sleep`, unless a test has made it virtual.
    pub fn take_wait(&mut self) -> Option<Duration> {
        #[cfg(feature = "test-util")]
        if Simulation::current().is_some() {
            return None;
        }
        let pause = &mut self.history().pause;
        let Pause::Due(wait) = *pause else { return None };
        // A zero wait stays due, so that async code yields even if the user's timer does not.
        if !wait.is_zero() {
            *pause = Pause::Taken;
        }
        Some(wait)
    }

    /// Takes the wait that is due, if any, on this thread.
    #[inline]
    pub(super) fn wait_blocking(&mut self) {
        let Some(history) = self.history.get_mut() else { return };
        if let Pause::Due(wait) = core::mem::replace(&mut history.pause, Pause::Over) {
            self.block_for(wait);
        }
    }

    #[cold]
    fn block_for(&self, wait: Duration) {
        if self.settings.guards.is_stopped() {
            return;
        }
        #[cfg(feature = "test-util")]
        if let Some(simulation) = Simulation::current() {
            return simulation.advance_to(simulation.begin_wait(wait));
        }
        // Where a thread cannot sleep, only a function with its own `sleep` compiles.
        if !wait.is_zero() {
            #[cfg(feature = "std")]
            match self.settings.guards.stop {
                Some(signal) => signal.sleep_unless_set(wait),
                None => std::thread::sleep(wait),
            }
        }
    }

    /// Ready once the wait that is due, if any, is over. Even a zero wait yields to the executor.
    #[inline]
    pub(super) fn poll_wait(&mut self, context: &mut Context<'_>) -> Poll<()> {
        if self.history.get().is_none() { Poll::Ready(()) } else { self.poll_pause(context) }
    }

    #[cold]
    fn poll_pause(&mut self, context: &mut Context<'_>) -> Poll<()> {
        if let Pause::Due(wait) = self.history().pause {
            self.history().pause = self.begin_pause(wait);
            if matches!(self.history().pause, Pause::Taken) {
                context.waker().wake_by_ref();
                return Poll::Pending;
            }
        }
        let pause = &mut self.history().pause;
        #[cfg(feature = "std")]
        if let Pause::Timing(timer, stop) = pause {
            let is_stopped =
                stop.as_mut().is_some_and(|stop| stop.poll(context.waker()).is_ready());
            if !is_stopped {
                core::task::ready!(timer.as_mut().poll(context));
            }
        }
        *pause = Pause::Over;
        Poll::Ready(())
    }

    #[cfg_attr(not(feature = "std"), expect(clippy::unused_self, unused_variables))]
    fn begin_pause(&self, wait: Duration) -> Pause {
        #[cfg(feature = "std")]
        let until = |due| Pause::Timing(Box::pin(Timer::new(due)), self.stop_listener());
        #[cfg(feature = "test-util")]
        if let Some(simulation) = Simulation::current() {
            return until(simulation.begin_wait(wait));
        }
        #[cfg(feature = "std")]
        if !wait.is_zero() {
            return until(Moment::now().after(wait));
        }
        Pause::Taken
    }
}

#[cfg(feature = "std")]
impl Call<'_> {
    pub(super) fn stop_listener(&self) -> Option<StopListener> {
        self.settings.guards.stop.map(|signal| StopListener::new(Arc::clone(signal)))
    }

    /// Takes the wait that is due now, and not as the next attempt begins.
    #[cfg(feature = "_middleware")]
    pub(crate) async fn wait(&mut self) {
        std::future::poll_fn(|context| self.poll_wait(context)).await;
        self.history().pause = Pause::Taken;
    }

    /// Runs the user's async `sleep`, and cancels it if the `Retry` is stopped.
    pub async fn unless_stopped(&self, sleep: impl IntoFuture) {
        let (mut sleep, mut stop) = (std::pin::pin!(sleep.into_future()), self.stop_listener());
        std::future::poll_fn(|context| {
            let is_stopped =
                stop.as_mut().is_some_and(|stop| stop.poll(context.waker()).is_ready());
            if is_stopped { Poll::Ready(()) } else { sleep.as_mut().poll(context).map(drop) }
        })
        .await;
    }
}
