//! What follows an attempt. It takes no wait and reports nothing: a driver asks it, and does as told.
//!
//! ```text
//! loop {
//!     ticket = engine.begin()                 time left, breaker, bulkhead, token; or a refusal
//!     BODY
//!     engine.succeed(), and return; or
//!     engine.end(how it ended)
//!     if engine.settle(plan, judgement) {     see `decide.rs` for the order of the reasons to stop
//!         ON_RETRY
//!     }
//!     wait = engine.commit(); or return
//! }
//! ```

mod attempt;
mod decide;
mod ending;
mod history;
mod judgement;
#[cfg_attr(not(feature = "std"), path = "standing_absent.rs")]
mod standing;
mod terms;
mod waits;

pub use attempt::Attempt;
pub use ending::Ending;
pub use history::{History, Store};
pub use judgement::{Judgement, Match};
pub(crate) use standing::Guards;
pub use terms::{Deadlines, Terms};
pub use waits::Plan;

use crate::clock::Moment;
use crate::decision::Decision;
#[cfg(feature = "std")]
use crate::guards::Hedge;
use crate::nesting;

/// One call, borrowed from its driver for one step.
pub(crate) struct Engine<'a, S> {
    pub terms: Terms<'a>,
    /// Empty until something goes wrong, so that a success neither builds nor drops anything.
    pub store: &'a mut S,
}

/// Leave to run one attempt. It is owned, so that two can be out at once.
pub struct Ticket {
    /// When the attempt is to be cancelled.
    #[cfg_attr(not(feature = "std"), expect(dead_code))]
    pub(crate) due: Moment,
    _place: standing::Place,
}

impl<S: Store> Engine<'_, S> {
    /// The time is checked first, so that a call with none left neither takes a breaker's probe nor
    /// counts as a request. A refusal changes nothing if the call has no history: start one and ask
    /// again, since the call may then be the probe.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn begin(&mut self) -> Result<Ticket, Ending> {
        let due = self.terms.time_attempt()?;
        let mut held = self.store.get().map(|history| &mut history.held);
        if !self.terms.guards.admit(held.as_deref_mut()) {
            return Err(Ending::CircuitOpen);
        }
        let place = self.terms.guards.take_place().ok_or(Ending::BulkheadFull)?;
        if let Some(held) = held {
            held.spend_token();
        }
        Ok(Ticket { due, _place: place })
    }

    /// Leave for a second copy of the running attempt, whose timeout it shares.
    #[cfg(feature = "std")]
    pub fn begin_copy(&mut self, hedge: &Hedge, attempt: Option<&Attempt>) -> Option<Ticket> {
        let held = self.store.get().map(|history| &history.held);
        let is_too_late = attempt.is_some_and(Attempt::is_applied) || nesting::limit().has_passed();
        if is_too_late || !self.terms.guards.allow_more(held) {
            return None;
        }
        let ticket = Ticket { due: Moment::NEVER, _place: self.terms.guards.take_place()? };
        hedge.take_copy().then_some(ticket)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn succeed(&mut self) {
        let history = self.store.get().map(|history| {
            history.mark_ended();
            &mut history.held
        });
        self.terms.guards.hear_success(history);
    }

    /// Takes an attempt that failed, or was refused.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn end(&mut self, ending: Ending) {
        let ran_long = ending.body_ran() && self.terms.attempt_ran_long();
        self.history().record(ending, ran_long);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn history(&mut self) -> &mut History {
        self.store.get_or_start(self.terms.site)
    }

    /// Takes what nested calls have left in the scope that has just ended. A success needs none of
    /// it, unless the call `polls` and may yet reject the value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn collect_notes(&mut self, has_succeeded: bool, polls: bool) {
        if !nesting::has_notes() {
            return;
        }
        if let Some(notes) = nesting::collect().filter(|_| polls || !has_succeeded) {
            self.history().notes.update(notes);
        }
        if has_succeeded {
            nesting::release(self.terms.site);
        }
    }

    /// Proposes a wait, or a reason to stop, and says whether it is a wait. A proposed retry holds
    /// its budget token.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn settle(
        &mut self,
        plan: Plan<'_>,
        judgement: &Judgement,
        attempt: Option<&mut Attempt>,
    ) -> bool {
        let history = self.store.get_or_start(self.terms.site);
        history.settle(&self.terms, plan, judgement, attempt)
    }

    /// Makes the proposal final, unless a hook has used up the time for it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn commit(&mut self, attempt: Option<&mut Attempt>) -> Decision {
        self.store.get_or_start(self.terms.site).commit(&self.terms, attempt)
    }
}
