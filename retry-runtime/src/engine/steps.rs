//! An attempt that is made of many waits for a server, with the caller's own work in between.

use std::future::poll_fn;
use std::pin::{Pin, pin};

use super::timeouts::Running;
use super::{Call, Ending};
use crate::clock::Moment;
use crate::timer::Timer;

pin_project_lite::pin_project! {
    /// Holds the attempt's place in the bulkhead from its first step until it is dropped.
    pub(crate) struct Steps {
        #[pin]
        running: Running,
    }
}

impl Steps {
    pub const NEW: Self = Self { running: Running::IDLE };
}

impl Call<'_> {
    /// Like [`attempt_limited`](Self::attempt_limited), but the attempt goes on until it is said to
    /// fail or succeed, and each step has the whole of `attempt_timeout` to itself.
    pub(crate) async fn step<Work: Future>(
        &mut self,
        steps: Pin<&mut Steps>,
        work: Work,
    ) -> Option<Work::Output> {
        let (mut running, mut work) = (steps.project().running, pin!(work));
        let is_first = !self.is_running;
        if !is_first && self.settings.needs_clock {
            let (now, call_ends) = (Moment::now(), self.call_ends());
            // A timer cancels only work that has to wait, and a fast server may cause none.
            if now >= call_ends {
                self.fail(Ending::TotalTimeout);
                return None;
            }
            let due = self.settings.attempt_timeout.end(now).min(call_ends);
            running.as_mut().timer().set(Timer::new(due));
        }
        poll_fn(|context| {
            // A test's fault takes the place of the first step.
            if is_first {
                let work = |call: &mut Self, context: &mut std::task::Context<'_>| {
                    call.poll_body(work.as_mut(), context)
                };
                return self.poll_attempt(running.as_mut(), context, work).map(Option::flatten);
            }
            self.poll_attempt(running.as_mut(), context, |_, context| work.as_mut().poll(context))
        })
        .await
    }

    /// Says that the service has answered. If this call is the breaker's probe, that closes the
    /// breaker now, so that other calls are not refused for as long as the attempt goes on.
    pub(crate) fn answered(&mut self) {
        if let Some(history) = self.history.get_mut() {
            self.settings.guards.attempt_failed(&mut history.held, history.name, false);
        }
    }
}
