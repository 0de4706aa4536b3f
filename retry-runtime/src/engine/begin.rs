//! The start of an attempt: its wait, its turn at the pacer, and whether the time limits, the breaker
//! and the bulkhead let it run.

use core::pin::Pin;
use core::task::{Context, Poll, ready};

use super::guards::Place;
use super::{Call, Ending, Settings};
use crate::clock::Moment;

/// Permission to run one attempt.
#[cfg_attr(not(feature = "std"), expect(dead_code))]
pub(super) struct Ticket {
    /// When the attempt is to be cancelled.
    pub due: Moment,
    pub place: Place,
}

/// Awaiting a call begins its next attempt, and gives whether that may run.
impl Future for Call<'_> {
    type Output = bool;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<bool> {
        if self.is_running {
            return Poll::Ready(true);
        }
        self.poll_ticket(context).map(|ticket| ticket.is_some())
    }
}

impl Call<'_> {
    /// Begins the next attempt of a sync call, and gives whether that may run.
    pub fn begin(&mut self) -> bool {
        self.is_running || self.wait_for_ticket().is_some()
    }

    #[inline(never)]
    pub(super) fn wait_for_ticket(&mut self) -> Option<Ticket> {
        self.wait_blocking();
        #[cfg(feature = "std")]
        if let Some(pacer) = self.settings.guards.pacer {
            self.wait_for_turn(pacer);
        }
        self.take_ticket()
    }

    #[inline]
    pub(super) fn poll_ticket(&mut self, context: &mut Context<'_>) -> Poll<Option<Ticket>> {
        ready!(self.poll_wait(context));
        #[cfg(feature = "std")]
        if let Some(pacer) = self.settings.guards.pacer {
            ready!(self.poll_turn(pacer, context));
        }
        Poll::Ready(self.take_ticket())
    }

    /// A refusal is recorded as the attempt's failure.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "every guarded attempt takes one")]
    fn take_ticket(&mut self) -> Option<Ticket> {
        let permission = self.ask_permission();
        #[cfg(feature = "test-util")]
        self.announce(permission.as_ref().ok());
        let ticket = permission.map_err(|refusal| self.fail(refusal)).ok();
        self.is_running = ticket.is_some();
        ticket
    }

    /// The time is checked first, so that a call with none left neither takes a breaker's probe nor
    /// counts as a request.
    #[inline]
    fn ask_permission(&mut self) -> Result<Ticket, Ending> {
        let guards = &self.settings.guards;
        let due = self.start_attempt_clock()?;
        if self.history.get().is_none() {
            self.admission = guards.admit_first();
            if self.admission.is_granted() {
                return Ok(Ticket { due, place: guards.take_place().ok_or(Ending::BulkheadFull)? });
            }
        }
        self.ask_with_history().map(|place| Ticket { due, place })
    }

    /// For a retry, or a first attempt that may become the breaker's probe.
    #[cold]
    fn ask_with_history(&mut self) -> Result<Place, Ending> {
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
        let place = guards.take_place().ok_or(Ending::BulkheadFull)?;
        history.held.spend_token();
        Ok(place)
    }

    /// Gives the moment at which the attempt is to be cancelled.
    #[inline]
    fn start_attempt_clock(&mut self) -> Result<Moment, Ending> {
        let Settings { attempt_timeout, is_blocking, .. } = *self.settings;
        if !self.settings.needs_clock {
            return Ok(Moment::NEVER);
        }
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
