//! The rules, in the order in which they apply to a failed attempt.

use core::time::Duration;

use super::history::Exposure;
use super::{Attempt, Ending, History, Judgement, Plan, Terms};
use crate::classify::Hint;
use crate::decision::{Decision, StopReason};
use crate::nesting;

/// So that a call with no limit on its attempts can open a breaker.
const FAILED_ATTEMPTS_A_CALL: u8 = 10;

impl History {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn settle(
        &mut self,
        terms: &Terms<'_>,
        mut plan: Plan<'_>,
        judgement: &Judgement,
        mut attempt: Option<&mut Attempt>,
    ) -> bool {
        if self.was_cut_short {
            self.ending = Ending::TotalTimeout;
        }
        let has_progressed = attempt.as_deref_mut().is_some_and(Attempt::take_progress);
        if has_progressed || self.was_healthy_for_long(judgement) {
            self.start_afresh(terms, &plan);
        }
        if self.outcome_is_unknown(judgement) {
            self.exposure = Exposure::Unknown;
        }
        self.tell_breaker(terms, judgement);
        self.notes.hold_back();

        let is_applied = attempt.as_deref().is_some_and(Attempt::is_applied);
        plan.may_restart = attempt.is_some() || terms.reset_after.is_some();
        let is_ruled_out = self.ending == Ending::Error && !judgement.allows_retry();
        self.decision.is_hinted = false;
        self.decision.next = self.propose(terms, plan, judgement, is_applied);
        self.decision.cause = self.ending.label().or(judgement.verdict.reason()).unwrap_or("error");
        self.decision.is_expected = match self.decision.next {
            Ok(_) => self.ending == Ending::NotReady,
            Err(StopReason::HeldBack) => true,
            // An open breaker has logged its opening, and would otherwise log every call of an outage.
            Err(_) => self.decision.attempts <= is_ruled_out.into(),
        };
        if let Some(attempt) = attempt {
            attempt.show(self.decision.attempts, Some(self.decision.next), self.waits.limit(terms));
        }
        self.decision.next.is_ok()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn propose(
        &mut self,
        terms: &Terms<'_>,
        plan: Plan<'_>,
        judgement: &Judgement,
        is_applied: bool,
    ) -> Result<Duration, StopReason> {
        let stop_if = |holds, reason| if holds { Err(reason) } else { Ok(()) };
        let ending = self.ending;
        match ending {
            Ending::TotalTimeout | Ending::TooLate => return Err(StopReason::TotalTimeout),
            Ending::ZeroTimeout => return Err(StopReason::TimeLimit),
            Ending::CircuitOpen => return Err(StopReason::CircuitOpen),
            _ => {}
        }
        stop_if(is_applied, StopReason::Applied)?;
        if let Some(objection) = judgement.objection.filter(|_| ending.is_filtered()) {
            return Err(objection);
        }
        let may_repeat_write = judgement.guards_a_write && self.notes.may_have_applied;
        stop_if(may_repeat_write, StopReason::NestedCallApplied)?;

        let is_spent = plan.attempt_limit().is_some_and(|limit| self.streak >= limit);
        stop_if(is_spent, StopReason::AttemptsExhausted)?;
        let may_be_held = !terms.is_independent && !ending.is_polling();
        stop_if(may_be_held && nesting::is_held_back(&self.site), StopReason::HeldBack)?;

        let hint = match ending {
            Ending::Error => judgement.verdict.hint.max(self.hint_of_copy),
            _ => self.hint_of_copy,
        };
        self.hint_of_copy = Hint::None;
        let (wait, is_hinted) = self.waits.next(terms, plan, self.streak - 1, hint)?;
        self.decision.is_hinted = is_hinted;

        stop_if(!terms.guards.allow_more(Some(&self.held)), StopReason::CircuitOpen)?;
        // Neither of these adds to the load on a service that is failing.
        let is_free = matches!(ending, Ending::NotReady | Ending::BulkheadFull);
        stop_if(!is_free && !terms.guards.reserve_token(&mut self.held), StopReason::BudgetEmpty)?;
        Ok(wait)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn commit(&mut self, terms: &Terms<'_>, attempt: Option<&mut Attempt>) -> Decision {
        // Only a call that has an `Attempt` can have run a hook since the proposal.
        if let Some(attempt) = attempt {
            attempt.take_progress();
            if attempt.is_applied() {
                self.exposure = Exposure::Unknown;
            }
            match self.decision.next.map(|wait| self.waits.check(terms, wait)) {
                Ok(_) if self.was_cut_short => self.stop(StopReason::TotalTimeout),
                Ok(_) if attempt.is_applied() => self.stop(StopReason::Applied),
                Ok(Err(reason)) => self.stop(reason),
                Ok(Ok(())) | Err(_) => {}
            }
            let (attempts, limit) = (self.decision.attempts, self.waits.limit(terms));
            match self.decision.next {
                Ok(_) => attempt.show(attempts.saturating_add(1), None, limit),
                stop => attempt.show(attempts, Some(stop), limit),
            }
        }
        if let Ok(wait) = self.decision.next {
            self.waits.count(wait);
        }
        self.decision
    }

    /// Takes the error of one copy of a hedged attempt, whose other copy goes on.
    #[cfg(feature = "std")]
    pub(crate) fn note_failed_copy(&mut self, judgement: &Judgement) {
        self.hint_of_copy = judgement.verdict.hint;
        if judgement.leaves_outcome_unknown() {
            self.exposure = Exposure::Unknown;
        }
    }

    /// A timeout or a slow connect took its time without doing any work.
    #[inline]
    fn was_healthy_for_long(&self, judgement: &Judgement) -> bool {
        let is_timeout = matches!(self.ending, Ending::AttemptTimeout | Ending::TotalTimeout);
        self.ran_long && !is_timeout && !judgement.verdict.is_not_applied()
    }

    /// Makes this the first failure of a fresh call, after one that succeeded.
    #[inline]
    fn start_afresh(&mut self, terms: &Terms<'_>, plan: &Plan<'_>) {
        (self.streak, self.failing) = (1, 0);
        self.waits.restart(plan);
        self.notes.release_all();
        nesting::release(self.site);
        terms.guards.hear_success(Some(&mut self.held));
        terms.guards.report(&mut self.held);
    }

    #[inline]
    fn outcome_is_unknown(&self, judgement: &Judgement) -> bool {
        match self.ending {
            Ending::Error => judgement.leaves_outcome_unknown(),
            Ending::AttemptTimeout | Ending::TotalTimeout => true,
            _ => false,
        }
    }

    /// A breaker counts the service's health, whatever the filter chose to do about it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn tell_breaker(&mut self, terms: &Terms<'_>, judgement: &Judgement) {
        let Judgement { verdict, objection, .. } = judgement;
        let is_failing = match self.ending {
            Ending::AttemptTimeout | Ending::TotalTimeout => true,
            Ending::NotReady => false,
            Ending::Error | Ending::NoValue => match objection {
                None => true,
                Some(_) if verdict.is_transient() => true,
                // Neither an unknown error nor a nested call's refusal shows that the service answers.
                Some(StopReason::Unclassified) => return,
                Some(_) if verdict.is_refusal() => return,
                Some(_) => false,
            },
            _ => return,
        };
        terms.guards.hear_attempt(&mut self.held, self.site.name, is_failing);
        self.failing = if is_failing { self.failing + 1 } else { 0 };
        if self.failing == FAILED_ATTEMPTS_A_CALL {
            self.failing = 0;
            terms.guards.report(&mut self.held);
        }
    }
}
