//! Waking a task at a moment, under any executor.

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
mod alarm;
#[cfg_attr(all(target_family = "wasm", target_os = "unknown"), path = "web.rs")]
#[cfg_attr(not(all(target_family = "wasm", target_os = "unknown")), path = "native.rs")]
mod real;
#[cfg(feature = "test-util")]
mod simulated;

use std::task::{Context, Poll};

use real::RealTimer;
#[cfg(feature = "test-util")]
use {crate::clock::simulation::Simulation, simulated::VirtualTimer, std::boxed::Box};

use crate::clock::Moment;

pub struct Timer {
    due: Moment,
    /// Set at the first need, so that work which is ready at once starts no timer.
    real: Option<RealTimer>,
    #[cfg(feature = "test-util")]
    simulated: Option<Box<VirtualTimer>>,
}

impl Timer {
    pub(super) const NEVER: Self = Self {
        due: Moment::NEVER,
        real: None,
        #[cfg(feature = "test-util")]
        simulated: None,
    };

    #[inline]
    pub(crate) fn new(due: Moment) -> Self {
        Self {
            due,
            real: None,
            #[cfg(feature = "test-util")]
            simulated: Simulation::current().map(|time| Box::new(VirtualTimer::new(time, due))),
        }
    }

    pub(super) fn due(&self) -> Moment {
        self.due
    }

    pub(crate) fn poll(&mut self, context: &mut Context<'_>) -> Poll<()> {
        #[cfg(feature = "test-util")]
        if let Some(timer) = &mut self.simulated {
            return timer.poll_idle(context);
        }
        poll_real(&mut self.real, self.due, context)
    }

    /// Polls `work`, and gives `None` if the moment comes before it is ready.
    #[inline]
    pub(super) fn race<T>(
        &mut self,
        context: &mut Context<'_>,
        work: impl FnOnce(&mut Context<'_>) -> Poll<T>,
    ) -> Poll<Option<T>> {
        #[cfg(feature = "test-util")]
        if let Some(timer) = self.simulated.as_mut().filter(|_| self.due != Moment::NEVER) {
            return timer
                .race(context, work, |context| poll_real(&mut self.real, self.due, context));
        }
        match work(context) {
            Poll::Ready(output) => Poll::Ready(Some(output)),
            Poll::Pending => poll_real(&mut self.real, self.due, context).map(|()| None),
        }
    }
}

#[inline]
fn poll_real(real: &mut Option<RealTimer>, due: Moment, context: &mut Context<'_>) -> Poll<()> {
    if due == Moment::NEVER {
        return Poll::Pending;
    }
    real.get_or_insert_with(|| RealTimer::new(due)).poll(context)
}
