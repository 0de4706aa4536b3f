//! A proposed wait on its way past the guards and the hook.

use core::fmt::Display;
use core::time::Duration;

use super::progress::fitting;
use super::{Failure, Progress, Stop};
use crate::Attempt;
use crate::observe::{self, Failed};
#[cfg(feature = "std")]
use {
    super::Cause,
    crate::guards::{Health, Permit, Token},
    crate::{Budget, CircuitBreaker},
};

pub struct Decision<'call> {
    pub(super) progress: &'call mut Progress,
    pub(super) failure: Failure,
    pub(super) next: Result<Duration, Stop>,
}

impl Decision<'_> {
    /// Tells the breaker's permit how the attempt went, and stops if the breaker allows no retry.
    #[cfg(feature = "std")]
    pub fn consult_breaker(&mut self, permit: &mut Permit, breaker: &CircuitBreaker) {
        let health = match self.failure.cause {
            Cause::Error if self.failure.is_retryable() => Some(Health::Failing),
            Cause::AttemptTimeout | Cause::TotalTimeout => Some(Health::Failing),
            Cause::Error | Cause::NotReady => Some(Health::Answering),
            Cause::TooLate | Cause::BulkheadFull | Cause::CircuitOpen => None,
        };
        if let Some(health) = health {
            permit.observe(breaker, self.progress.plan.name, health);
        }
        if self.next.is_ok() && !permit.may_retry(breaker) {
            self.next = Err(Stop::CircuitOpen);
        }
    }

    /// Reserves a token for the retry, or stops.
    #[cfg(feature = "std")]
    pub fn consult_budget(&mut self, token: &mut Token, budget: &Budget) {
        let is_free = self.failure.cause == Cause::BulkheadFull;
        if self.next.is_ok() && !is_free && !token.reserve(budget) {
            self.next = Err(Stop::BudgetEmpty);
        }
    }

    /// Readies `attempt` for the hooks, and says whether a retry is planned.
    pub fn describe(&self, attempt: &mut Attempt) -> bool {
        attempt.number = self.progress.attempts;
        attempt.wait = self.next.ok();
        self.next.is_ok()
    }

    /// `on_retry` takes time, after which the wait may no longer fit.
    pub fn after_hook(&mut self, attempt: &mut Attempt) {
        self.next = self.next.and_then(|wait| fitting(wait, self.progress.time_left()));
        attempt.wait = self.next.ok();
    }

    #[cfg(feature = "std")]
    pub fn hook_timed_out(&mut self) -> crate::RetryError {
        self.next = Err(Stop::TotalTimeout);
        Cause::TooLate.to_error(self.progress.body_ran)
    }

    /// Makes the decision final and reports it. Gives the wait, or `None` to give up.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn announce(self, error: Option<&dyn Display>) -> Option<Duration> {
        let failed = Failed {
            name: self.progress.plan.name,
            attempt: self.progress.attempts,
            failure: &self.failure,
            error,
        };
        match self.next {
            Ok(wait) => {
                self.progress.count_wait(wait);
                observe::retrying(&failed, wait);
            }
            Err(stop) => {
                self.progress.finished = true;
                observe::gave_up(&failed, stop);
            }
        }
        self.next.ok()
    }
}
