//! The start of an attempt: its wait, its turn at the pacer, and whether the time limits, the breaker
//! and the bulkhead let it run.

use core::pin::Pin;
use core::task::{Context, Poll, ready};

use super::guards::Place;
use super::{Call, Ending, Settings};
use crate::clock::Moment;

/// Awaiting a call begins its next attempt, and gives whether that may run.
impl Future for Call<'_> {
    type Output = bool;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<bool> {
        #[inline(never)]
        fn ask(call: &mut Call<'_>, context: &mut Context<'_>) -> Poll<bool> {
            call.poll_begin(&mut None, context).map(|due| due.is_some())
        }
        if self.is_running { Poll::Ready(true) } else { ask(&mut self, context) }
    }
}

impl Call<'_> {
    /// Begins the next attempt of a sync call that has no bulkhead, and gives whether that may run.
    pub fn begin(&mut self) -> bool {
        #[inline(never)]
        fn ask(call: &mut Call<'_>) -> bool {
            call.begin_blocking(&mut None).is_some()
        }
        self.is_running || ask(self)
    }

    pub(super) fn begin_blocking(&mut self, place: &mut Place) -> Option<Moment> {
        self.wait_blocking();
        #[cfg(feature = "std")]
        if let Some(pacer) = self.settings.guards.pacer {
            self.wait_for_turn(pacer);
        }
        self.admit(place)
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "as for `admit`")]
    pub(super) fn poll_begin(
        &mut self,
        place: &mut Place,
        context: &mut Context<'_>,
    ) -> Poll<Option<Moment>> {
        ready!(self.poll_wait(context));
        #[cfg(feature = "std")]
        if let Some(pacer) = self.settings.guards.pacer {
            ready!(self.poll_turn(pacer, context));
        }
        Poll::Ready(self.admit(place))
    }

    /// Gives the moment at which the attempt is to be cancelled, and fills in its place in the
    /// bulkhead. A refusal is recorded as the attempt's failure.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "every guarded attempt begins here")]
    fn admit(&mut self, place: &mut Place) -> Option<Moment> {
        let permission = self.ask_permission(place);
        #[cfg(feature = "test-util")]
        self.announce(permission.ok());
        self.is_running = permission.is_ok();
        permission.map_err(|refusal| self.fail(refusal)).ok()
    }

    /// The time is checked first, so that a call with none left neither takes a breaker's probe nor
    /// counts as a request.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "as for `admit`")]
    fn ask_permission(&mut self, place: &mut Place) -> Result<Moment, Ending> {
        let guards = &self.settings.guards;
        let due =
            if self.settings.needs_clock { self.start_attempt_clock()? } else { Moment::NEVER };
        if self.history.get().is_none() {
            self.admission = guards.admit_first();
        }
        if self.history.get().is_some() || !self.admission.is_granted() {
            self.ask_with_history()?;
        }
        if !guards.take_place(place) {
            return Err(Ending::BulkheadFull);
        }
        if let Some(history) = self.history.get_mut() {
            history.held.spend_token();
        }
        Ok(due)
    }

    /// For a retry, or a first attempt that may become the breaker's probe.
    #[cold]
    #[inline(never)]
    fn ask_with_history(&mut self) -> Result<(), Ending> {
        let guards = &self.settings.guards;
        let history = self.history();
        #[cfg(feature = "std")]
        if let Some(refusal) = history.pacing.refusal.take() {
            return Err(refusal);
        }
        if guards.is_stopped() && history.decision.attempts > 0 {
            return Err(Ending::Stopped);
        }
        if !guards.admit(&mut history.held) {
            return Err(Ending::CircuitOpen);
        }
        Ok(())
    }

    /// Gives the moment at which the attempt is to be cancelled.
    #[inline(never)]
    fn start_attempt_clock(&mut self) -> Result<Moment, Ending> {
        let Settings { attempt_timeout, is_blocking, .. } = *self.settings;
        let mut now = self.started;
        if let Some(history) = self.history.get_mut() {
            now = Moment::now();
            history.attempt_began = now;
        }
        let call_ends = self.call_ends();
        let due = if is_blocking { call_ends } else { attempt_timeout.end(now).min(call_ends) };
        match due {
            _ if due > now => Ok(due),
            _ if due == call_ends => Err(Ending::TooLate),
            _ => Err(Ending::ZeroTimeout),
        }
    }
}
