//! The loop of a sync call.
//!
//! It is here, and not generated, so that the first attempt can stand alone. Inside a loop, a
//! success would save registers and set up state that only retries need.

use super::awaiting::Running;
use super::record::Record;
use super::{Call, Fallible, Settings, Tried, Unrecorded};
use crate::engine::Ending;
use crate::nesting::{self, Scope};
use crate::observe;

/// What the loop asks of the generated code. The two share one closure, so that the body and the
/// hooks can borrow the same variables.
pub enum Step<'a, Call, Tried> {
    /// Run the body, and give its outcome.
    Attempt,
    /// Give the call's outcome, or go round again.
    Review(&'a mut Call, Tried),
}

/// Not an `Option`, whose tag would share the outcome's, and so could not be optimised away.
#[repr(u8)]
pub enum Reply<Outcome> {
    Outcome(Outcome),
    Again,
}

impl<Outcome> Reply<Outcome> {
    #[inline]
    fn of_attempt(self) -> Outcome {
        match self {
            Self::Outcome(outcome) => outcome,
            Self::Again => unreachable!("an attempt gives an outcome"),
        }
    }
}

/// The call as `Step::Review` lends it.
type Recorded<F, S, Run> = Call<F, Record, S, Run>;

impl<F: Fallible, S: Settings, Run: Running> Call<F, Unrecorded, S, Run> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn run(
        mut self,
        mut step: impl FnMut(Step<'_, Recorded<F, S, Run>, Tried<F>>) -> Reply<F::Outcome>,
    ) -> F::Outcome {
        observe::called(&self.settings.terms().site);
        let Ok(ticket) = self.engine().begin() else { return self.keep_trying(step, None) };
        let running = Run::start(ticket);
        let scope = Scope::enter();
        let outcome = step(Step::Attempt).of_attempt();
        let has_notes = scope.leave();
        drop(running);
        if has_notes || S::POLLS || !F::is_success(&outcome) {
            return self.keep_trying(step, Some(outcome));
        }
        self.engine().succeed();
        outcome
    }

    /// `first` is `None` if the first attempt has yet to run.
    #[cold]
    #[inline(never)]
    fn keep_trying(
        mut self,
        mut step: impl FnMut(Step<'_, Recorded<F, S, Run>, Tried<F>>) -> Reply<F::Outcome>,
        mut first: Option<F::Outcome>,
    ) -> F::Outcome {
        let record = Record::new(self.settings.terms().site);
        let mut call = Call::new(self.fallible, record, self.settings);
        loop {
            let ran = first.take().map_or_else(|| call.run_once(|| step(Step::Attempt)), Ok);
            let tried = match ran {
                Ok(outcome) => {
                    call.engine().collect_notes(F::is_success(&outcome), S::POLLS);
                    F::split(outcome).inspect_err(|_| call.engine().end(F::FAILURE))
                }
                Err(refusal) => Err(call.end_without_error(refusal)),
            };
            if let Reply::Outcome(outcome) = step(Step::Review(&mut call, tried)) {
                return outcome;
            }
            call.records.wait.block();
        }
    }
}

impl<F: Fallible, S: Settings, Run: Running> Recorded<F, S, Run> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_once(&mut self, body: impl FnOnce() -> Reply<F::Outcome>) -> Result<F::Outcome, Ending> {
        let _running = Run::start(self.engine().begin()?);
        nesting::lend(&mut self.engine().history().notes);
        let scope = Scope::enter();
        let outcome = body().of_attempt();
        let _ = scope.leave();
        Ok(outcome)
    }
}
