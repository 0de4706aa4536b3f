//! What a call asks its guards, and tells them. A guard that is not there refuses nothing.

use std::sync::Arc;

pub(super) use crate::guards::Admission;
use crate::guards::{self, Budget, Bulkhead, CircuitBreaker, Health, Pacer, Permit, Token};
use crate::name::Name;
use crate::shared_settings::StopSignal;

/// A place in the bulkhead, if there is one.
pub(super) type Place = Option<guards::Place>;

#[derive(Clone, Copy)]
pub(super) struct Guards<'a> {
    pub breaker: Option<&'a CircuitBreaker>,
    pub budget: Option<&'a Budget>,
    pub bulkhead: Option<&'a Bulkhead>,
    pub pacer: Option<&'a Pacer>,
    pub stop: Option<&'a Arc<StopSignal>>,
}

/// What a call that has failed owes its guards. Dropping it reports the call's outcome to the
/// breaker, and gives back a token that was not used.
pub(super) struct Holdings {
    permit: Permit,
    token: Token,
}

impl Holdings {
    pub fn new(admission: Admission) -> Self {
        Self { permit: Permit::new(admission), token: Token::NONE }
    }

    /// The attempt is about to run.
    pub fn spend_token(&mut self) {
        self.token.spend();
    }
}

impl Guards<'_> {
    pub const NONE: Self =
        Self { breaker: None, budget: None, bulkhead: None, pacer: None, stop: None };

    pub fn is_stopped(&self) -> bool {
        self.stop.is_some_and(|signal| signal.is_set())
    }

    /// Granted if the breaker is closed. Otherwise the call must ask again with [`admit`](Self::admit).
    #[inline]
    pub fn admit_first(&self) -> Admission {
        self.breaker.map_or(Admission::WITHOUT_BREAKER, Admission::offered_by)
    }

    pub fn admit(&self, held: &mut Holdings) -> bool {
        self.breaker.is_none_or(|breaker| held.permit.admit(breaker))
    }

    pub fn has_pacer(&self) -> bool {
        self.pacer.is_some()
    }

    /// False if the bulkhead is full.
    #[inline]
    pub fn take_place(&self, place: &mut Place) -> bool {
        self.bulkhead.is_none_or(|bulkhead| {
            *place = guards::Place::take(bulkhead);
            place.is_some()
        })
    }

    #[inline]
    pub fn first_attempt_succeeded(&self, admission: Admission) {
        if let Some(breaker) = self.breaker {
            admission.report_success(breaker);
        }
        self.earn_tokens();
    }

    pub fn succeeded(&self, held: &mut Holdings) {
        if let Some(breaker) = self.breaker {
            held.permit.report_success(breaker);
        }
        self.earn_tokens();
    }

    #[inline]
    fn earn_tokens(&self) {
        if let Some(budget) = self.budget {
            budget.deposit();
        }
    }

    /// The last of these is the call's outcome. A probe that is answered has done its job, and
    /// closes the breaker without waiting for the call to end.
    pub fn attempt_failed(&self, held: &mut Holdings, name: Name, service_is_failing: bool) {
        let Some(breaker) = self.breaker else { return };
        let health = if service_is_failing { Health::Failing } else { Health::Answering };
        held.permit.observe(breaker, name, health);
        if held.permit.is_probe() && !service_is_failing {
            held.permit.renew(breaker);
        }
    }

    /// Gives the breaker the outcome so far. Whatever follows counts as a new call.
    pub fn count_call(&self, held: &mut Holdings) {
        if let Some(breaker) = self.breaker {
            held.permit.renew(breaker);
        }
    }

    /// Whether the breaker allows a retry, or a hedge's second copy. A probe gets neither.
    pub fn allow_another(&self, held: Option<&Holdings>) -> bool {
        self.admit_first().is_granted() && !held.is_some_and(|held| held.permit.is_probe())
    }

    pub fn reserve_token(&self, held: &mut Holdings) -> bool {
        self.budget.is_none_or(|budget| held.token.reserve(budget))
    }
}
