//! Whether an attempt may run: the time limits, the breaker and the bulkhead.

use super::guards::Place;
use super::{Call, Ending, Settings};
use crate::clock::Moment;

/// Permission to run one attempt.
pub(super) struct Ticket {
    /// When the attempt is to be cancelled.
    #[cfg_attr(not(feature = "std"), expect(dead_code))]
    pub due: Moment,
    #[cfg_attr(not(feature = "std"), expect(dead_code))]
    pub place: Place,
}

impl Call<'_> {
    /// The whole of `begin` for a first attempt that has only a closed breaker to ask. False if there
    /// is more to do.
    #[inline]
    pub(super) fn begin_at_once(&mut self) -> bool {
        let has_limits = self.settings.needs_clock || self.settings.guards.has_bulkhead();
        if cfg!(feature = "test-util") || has_limits || self.history.get().is_some() {
            return false;
        }
        self.admission = self.settings.guards.admit_first();
        self.is_running = self.admission.is_granted();
        self.is_running
    }

    /// Asks the time limits and the guards whether an attempt may run, once its wait is over. A
    /// refusal is recorded as that attempt's failure.
    #[inline]
    pub(super) fn begin(&mut self) -> Option<Ticket> {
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
