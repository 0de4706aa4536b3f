//! A call's standing with its guards.

pub(super) use crate::guards::Token;
use crate::guards::{self, Budget, Bulkhead, CircuitBreaker, Health, Permit};
use crate::site::Name;

pub(super) type Place = Option<guards::Place>;

#[derive(Default)]
pub(crate) struct Guards<'a> {
    pub breaker: Option<(&'a CircuitBreaker, &'a mut Permit)>,
    pub budget: Option<&'a Budget>,
    pub bulkhead: Option<&'a Bulkhead>,
}

impl Guards<'_> {
    #[inline]
    pub(super) fn admit(&mut self) -> bool {
        self.breaker.as_mut().is_none_or(|(breaker, permit)| permit.admit(breaker))
    }

    /// `None` if the bulkhead is full.
    #[inline]
    pub(super) fn take_place(&self) -> Option<Place> {
        self.bulkhead.map_or(Some(None), |bulkhead| guards::Place::take(bulkhead).map(Some))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn hear_success(&mut self) {
        if let Some((breaker, permit)) = &mut self.breaker {
            permit.call_succeeded(breaker);
        }
        if let Some(budget) = self.budget {
            Token::call_succeeded(budget);
        }
    }

    /// The last of these is the call's outcome. A probe that is answered has done its job, and
    /// closes the breaker without waiting for the call to end.
    #[inline]
    pub(super) fn hear_attempt(&mut self, name: Name, is_failing: bool) {
        if let Some((breaker, permit)) = &mut self.breaker {
            let health = if is_failing { Health::Failing } else { Health::Answering };
            permit.observe(breaker, name, health);
            if permit.is_probe() && !is_failing {
                permit.renew(breaker);
            }
        }
    }

    /// Gives the breaker the outcome so far. Whatever follows counts as a new call.
    #[inline]
    pub(super) fn report(&mut self) {
        if let Some((breaker, permit)) = &mut self.breaker {
            permit.renew(breaker);
        }
    }

    #[inline]
    pub(super) fn allow_retry(&self) -> bool {
        self.breaker.as_ref().is_none_or(|(breaker, permit)| permit.may_retry(breaker))
    }

    #[inline]
    pub(super) fn reserve(&self, token: &mut Token) -> bool {
        self.budget.is_none_or(|budget| token.reserve(budget))
    }
}
