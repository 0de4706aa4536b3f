//! A call's standing with its guards.

use crate::guards::{self, Admission, Budget, Bulkhead, CircuitBreaker, Health, Permit, Token};
use crate::site::Name;

pub(super) type Place = Option<guards::Place>;

#[derive(Default)]
pub(crate) struct Guards<'a> {
    /// With a place to keep how the first attempt was admitted.
    pub breaker: Option<(&'a CircuitBreaker, &'a mut Admission)>,
    pub budget: Option<&'a Budget>,
    pub bulkhead: Option<&'a Bulkhead>,
}

/// What a call with a history owes its guards. Dropping it settles that.
pub(super) struct Holdings {
    permit: Option<Permit>,
    token: Token,
}

impl Holdings {
    pub const NONE: Self = Self { permit: None, token: Token::NONE };

    /// The attempt is about to run.
    #[inline]
    pub fn spend_token(&mut self) {
        self.token.spend();
    }
}

impl<'a> Guards<'a> {
    #[inline]
    fn permit<'h>(&self, held: &'h mut Holdings) -> Option<(&'a CircuitBreaker, &'h mut Permit)> {
        let (breaker, first) = self.breaker.as_ref()?;
        Some((breaker, held.permit.get_or_insert_with(|| Permit::new(**first))))
    }

    /// With nowhere to hold a probe, a call is admitted only if every call is.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn admit(&mut self, held: Option<&mut Holdings>) -> bool {
        match held {
            Some(held) => self.permit(held).is_none_or(|(breaker, permit)| permit.admit(breaker)),
            None => self.breaker.as_mut().is_none_or(|(breaker, first)| {
                **first = Admission::offered_by(breaker);
                first.is_granted()
            }),
        }
    }

    /// `None` if the bulkhead is full.
    #[inline]
    pub(super) fn take_place(&self) -> Option<Place> {
        self.bulkhead.map_or(Some(None), |bulkhead| guards::Place::take(bulkhead).map(Some))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn hear_success(&self, held: Option<&mut Holdings>) {
        if let Some((breaker, first)) = &self.breaker {
            match held.and_then(|held| held.permit.as_mut()) {
                Some(permit) => permit.report_success(breaker),
                None => first.report_success(breaker),
            }
        }
        if let Some(budget) = self.budget {
            budget.deposit();
        }
    }

    /// The last of these is the call's outcome. A probe that is answered has done its job, and
    /// closes the breaker without waiting for the call to end.
    #[inline]
    pub(super) fn hear_attempt(&self, held: &mut Holdings, name: Name, is_failing: bool) {
        if let Some((breaker, permit)) = self.permit(held) {
            let health = if is_failing { Health::Failing } else { Health::Answering };
            permit.observe(breaker, name, health);
            if permit.is_probe() && !is_failing {
                permit.renew(breaker);
            }
        }
    }

    /// Gives the breaker the outcome so far. Whatever follows counts as a new call.
    #[inline]
    pub(super) fn report(&self, held: &mut Holdings) {
        if let Some((breaker, permit)) = self.permit(held) {
            permit.renew(breaker);
        }
    }

    /// Whether the breaker allows another copy of an attempt: a retry, or a hedge.
    #[inline]
    pub(super) fn allow_more(&self, held: Option<&Holdings>) -> bool {
        self.breaker.as_ref().is_none_or(|(breaker, _)| {
            let is_probe = held.and_then(|held| held.permit.as_ref()).is_some_and(Permit::is_probe);
            !is_probe && Admission::offered_by(breaker).is_granted()
        })
    }

    #[inline]
    pub(super) fn reserve_token(&self, held: &mut Holdings) -> bool {
        self.budget.is_none_or(|budget| held.token.reserve(budget))
    }
}
