//! The loop of a sync call.
//!
//! It is here, and not generated, so that the first attempt can stand alone. Inside a loop, a
//! success would save registers and set up state that only retries need.

use super::{Call, Fallible, Records, Settings, Tried};
use crate::engine::Ending;
use crate::nesting::{self, Scope};
use crate::observe;

/// What the loop asks of the generated code. The two share one closure, so that the body and the
/// hooks can borrow the same variables.
pub enum Step<'a, Call, Tried> {
    /// Run the body, and give its outcome.
    Attempt,
    /// Give the call's outcome, or `None` to go round again.
    Review(&'a mut Call, Tried),
}

/// An attempt's result and whether its scope had notes, or what refused it.
type Ran<F> = Result<(Tried<F>, bool), Ending>;

impl<F: Fallible, R: Records, S: Settings, Running> Call<F, R, S, Running> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn run(
        mut self,
        mut step: impl FnMut(Step<'_, Self, Tried<F>>) -> Option<F::Outcome>,
    ) -> F::Outcome {
        observe::called(&self.settings.terms().site);
        match self.run_once(&mut step) {
            Ok((Ok(value), false)) if !S::POLLS => self.succeed(value),
            ran => self.keep_trying(step, ran),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_once(
        &mut self,
        step: &mut impl FnMut(Step<'_, Self, Tried<F>>) -> Option<F::Outcome>,
    ) -> Ran<F> {
        let _ticket = self.engine().begin()?;
        if let Some(history) = self.records.get() {
            nesting::lend(&mut history.notes);
        }
        let scope = Scope::enter();
        let outcome = step(Step::Attempt).expect("an attempt gives an outcome");
        Ok((F::split(outcome), scope.leave()))
    }

    #[cold]
    #[inline(never)]
    fn keep_trying(
        mut self,
        mut step: impl FnMut(Step<'_, Self, Tried<F>>) -> Option<F::Outcome>,
        mut ran: Ran<F>,
    ) -> F::Outcome {
        loop {
            let tried = match ran {
                Ok((tried, has_notes)) => {
                    if has_notes {
                        self.engine().collect_notes(tried.is_ok());
                    }
                    tried.inspect_err(|_| self.engine().end(F::FAILURE))
                }
                Err(refusal) => Err(self.end_without_error(refusal)),
            };
            if let Some(outcome) = step(Step::Review(&mut self, tried)) {
                return outcome;
            }
            if let Some(record) = self.records.record() {
                record.wait.block();
            }
            ran = self.run_once(&mut step);
        }
    }
}
