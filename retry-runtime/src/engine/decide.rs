//! What follows a failed attempt.

use core::time::Duration;

use super::guards::Guards;
use super::history::{Exposure, History};
use super::{Ending, Judgement, Plan, Settings};
use crate::classify::Hint;
use crate::decision::{Advice, Decision, StopReason};

/// So that a call with no limit on its attempts can open a breaker.
const FAILED_ATTEMPTS_A_CALL: u8 = 10;

/// What is known of the failure, besides the history.
struct Failure<'a> {
    judgement: &'a Judgement,
    /// Whether a retry may repeat the write of a nested call, which the filter forbids.
    would_repeat_a_write: bool,
    made_progress: bool,
}

impl History {
    /// Proposes a wait, or a reason to stop, and says whether it is a wait. A proposed retry holds
    /// its budget token.
    pub(super) fn decide(
        &mut self,
        settings: &Settings<'_>,
        plan: Plan<'_>,
        judgement: &Judgement,
        would_repeat_a_write: bool,
    ) -> bool {
        let guards = &settings.guards;
        if self.hook_timed_out {
            self.ending = Ending::TotalTimeout;
        }
        let made_progress = self.attempt.take_progress() || self.was_healthy_for_long(judgement);
        if made_progress {
            self.start_afresh(settings);
        }
        if self.outcome_is_unknown(judgement) {
            self.exposure = Exposure::Unknown;
        }
        self.tell_breaker(guards, judgement);
        #[cfg(feature = "std")]
        if let Some(pacer) = guards.pacer {
            self.tell_pacer(pacer, settings, &judgement.verdict);
        }

        self.attempt.max_attempts = plan.most_attempts();
        self.decision.is_quiet |= plan.most_attempts() == Some(1);
        self.decision.is_hinted = false;
        let failure = Failure { judgement, would_repeat_a_write, made_progress };
        self.decision.next = self.next_wait(guards, plan, &failure);
        self.decision.cause = self.ending.label().or(judgement.verdict.reason()).unwrap_or("error");
        let is_ruled_out = self.ending == Ending::Error && !judgement.allows_retry();
        let lacks_proof = judgement.guards_a_write && judgement.verdict.is_unproven();
        self.decision.advice = match self.decision.next {
            Err(StopReason::Unclassified) => Some(Advice::Classify),
            Err(StopReason::NoFilterMatched) if lacks_proof => Some(Advice::SendWrite),
            _ => None,
        };
        self.decision.is_expected = match self.decision.next {
            Ok(_) => self.ending == Ending::NotReady,
            // With no attempt made, a guard refused the call, and the reason for that has been logged.
            Err(_) => self.decision.attempts <= is_ruled_out.into(),
        };
        self.show(self.decision.attempts, Some(self.decision.next));
        self.decision.next.is_ok()
    }

    /// The reasons to stop, in the order in which they apply.
    fn next_wait(
        &mut self,
        guards: &Guards<'_>,
        plan: Plan<'_>,
        failure: &Failure<'_>,
    ) -> Result<Duration, StopReason> {
        let stop_if = |holds, reason| if holds { Err(reason) } else { Ok(()) };
        let (ending, judgement) = (self.ending, failure.judgement);
        // Once the program is shutting down, whatever ends a call is not worth an alarm.
        self.decision.is_quiet |= guards.is_stopped();
        match ending {
            Ending::TotalTimeout | Ending::TooLate => return Err(StopReason::TotalTimeout),
            Ending::ZeroTimeout => return Err(StopReason::TimeLimit),
            Ending::NoTurn => return Err(StopReason::NoPacerTurn),
            Ending::HintTooLong => return Err(StopReason::HintTooLong),
            Ending::CircuitOpen => return Err(StopReason::CircuitOpen),
            Ending::Stopped => return Err(StopReason::Stopped),
            _ => {}
        }
        stop_if(self.attempt.is_applied(), StopReason::Applied)?;
        if let Some(objection) = judgement.objection.filter(|_| ending.is_filtered()) {
            return Err(objection);
        }
        stop_if(failure.would_repeat_a_write, StopReason::NestedCallApplied)?;
        let is_spent = plan.attempt_limit().is_some_and(|limit| self.streak >= limit);
        stop_if(is_spent, StopReason::AttemptsExhausted)?;
        stop_if(guards.is_stopped(), StopReason::Stopped)?;

        let own_hint = if ending == Ending::Error { judgement.verdict.hint } else { Hint::None };
        let hint = own_hint.max(core::mem::replace(&mut self.hint_of_copy, Hint::None));
        let (wait, is_hinted) = self.waits.next(plan, self.streak - 1, hint)?;
        self.decision.is_hinted = is_hinted;

        stop_if(!guards.allow_another(Some(&self.held)), StopReason::CircuitOpen)?;
        let is_paced =
            ending == Ending::Error && judgement.verdict.is_throttled() && guards.has_pacer();
        // None of these adds to the load on a service that is failing.
        let is_free = failure.made_progress
            || is_paced
            || matches!(ending, Ending::NotReady | Ending::BulkheadFull);
        stop_if(!is_free && !guards.reserve_token(&mut self.held), StopReason::BudgetEmpty)?;
        Ok(wait)
    }

    /// Makes the proposal final, unless `on_retry` has used up the time or found the write applied.
    pub(super) fn confirm(&mut self) -> Decision {
        self.attempt.take_progress();
        if self.attempt.is_applied() {
            self.exposure = Exposure::Unknown;
        }
        match self.decision.next.map(|wait| self.waits.check(wait)) {
            Ok(_) if self.hook_timed_out => self.stop(StopReason::TotalTimeout),
            Ok(_) if self.attempt.is_applied() => self.stop(StopReason::Applied),
            Ok(Err(reason)) => self.stop(reason),
            Ok(Ok(())) | Err(_) => {}
        }
        match self.decision.next {
            Ok(wait) => {
                self.waits.count(wait);
                self.show(self.decision.attempts.saturating_add(1), None);
            }
            stop => self.show(self.decision.attempts, Some(stop)),
        }
        self.decision
    }

    /// Brings the `Attempt` that the body and the hooks see up to date.
    fn show(&mut self, number: u32, next: Option<Result<Duration, StopReason>>) {
        let attempt = &mut self.attempt;
        (attempt.number, attempt.next, attempt.limit) = (number, next, self.waits.limit());
    }

    /// A timeout or a slow connect took its time without doing any work.
    fn was_healthy_for_long(&self, judgement: &Judgement) -> bool {
        let is_timeout = matches!(self.ending, Ending::AttemptTimeout | Ending::TotalTimeout);
        self.ran_long && !is_timeout && !judgement.verdict.is_not_applied()
    }

    /// Makes this the first failure of a fresh call, after one that succeeded.
    fn start_afresh(&mut self, settings: &Settings<'_>) {
        (self.streak, self.uncounted_failures) = (1, 0);
        self.waits.restart(settings);
        settings.guards.succeeded(&mut self.held);
        settings.guards.count_call(&mut self.held);
    }

    fn outcome_is_unknown(&self, judgement: &Judgement) -> bool {
        match self.ending {
            Ending::Error => judgement.leaves_outcome_unknown(),
            Ending::AttemptTimeout | Ending::TotalTimeout => true,
            _ => false,
        }
    }

    /// A breaker counts the service's health, whatever the filter chose to do about it.
    fn tell_breaker(&mut self, guards: &Guards<'_>, judgement: &Judgement) {
        let Judgement { verdict, objection, .. } = judgement;
        // A refusal that is only transient comes after a nested attempt that did fail.
        let is_local_refusal =
            verdict.is_refusal() && (verdict.is_not_applied() || !verdict.is_transient());
        let is_failing = match self.ending {
            Ending::AttemptTimeout | Ending::TotalTimeout => true,
            Ending::NotReady => false,
            Ending::Error | Ending::NoValue if !is_local_refusal => match objection {
                None => true,
                Some(_) if verdict.is_transient() => true,
                // An unknown error does not show that the service answers.
                Some(StopReason::Unclassified) => return,
                Some(_) => false,
            },
            _ => return,
        };
        guards.attempt_failed(&mut self.held, self.name, is_failing);
        self.uncounted_failures = if is_failing { self.uncounted_failures + 1 } else { 0 };
        if self.uncounted_failures == FAILED_ATTEMPTS_A_CALL {
            self.uncounted_failures = 0;
            guards.count_call(&mut self.held);
        }
    }
}
