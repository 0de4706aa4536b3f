//! What a call is given as it begins. Its policy matters only after a failure, and is given then.

use core::any::type_name;
use core::time::Duration;

use super::guards::Guards;
use crate::backoff::Policy;
use crate::clock::Moment;
use crate::name::Name;
#[cfg(feature = "std")]
use {
    crate::guards::{Budget, Bulkhead, CircuitBreaker, Pacer},
    crate::shared_settings::Snapshot,
};

/// Each setter takes an `Option`, and `None` leaves the setting as it is.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub(super) name: Name,
    pub(super) is_quiet: bool,
    /// A sync attempt cannot be cancelled, so its `attempt_timeout` only shows in `time_left()`.
    pub(super) is_blocking: bool,
    /// Whether a time limit is set, or a pacer.
    pub(super) needs_clock: bool,
    /// How many calls this one counts as, for a pacer.
    #[cfg(feature = "std")]
    pub(super) cost: u32,
    pub(super) max_elapsed: Limit,
    pub(super) attempt_timeout: Limit,
    pub(super) total_timeout: Limit,
    pub(super) reset_after: Limit,
    /// For a pacer, which may refuse the first attempt.
    pub(super) max_retry_after: Limit,
    pub(super) guards: Guards<'a>,
}

/// An optional duration in one word, since settings that are made at run time live in the future.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct Limit(u64);

impl Limit {
    const NONE: Self = Self(u64::MAX);

    #[inline]
    fn set(&mut self, limit: Option<Duration>) -> bool {
        self.0 = limit.map_or(self.0, |limit| limit.as_nanos().try_into().unwrap_or(u64::MAX));
        self.is_set()
    }

    #[cfg(feature = "std")]
    pub fn get(self) -> Option<Duration> {
        self.is_set().then(|| Duration::from_nanos(self.0))
    }

    #[inline]
    pub fn is_set(self) -> bool {
        self != Self::NONE
    }

    /// When it runs out, if it is counted from `start`.
    #[inline]
    pub fn end(self, start: Moment) -> Moment {
        start.after_nanos(self.0)
    }
}

impl Settings<'static> {
    pub(crate) const fn new(name: Name) -> Self {
        Self {
            name,
            is_quiet: false,
            is_blocking: false,
            needs_clock: false,
            #[cfg(feature = "std")]
            cost: 1,
            max_elapsed: Limit::NONE,
            attempt_timeout: Limit::NONE,
            total_timeout: Limit::NONE,
            reset_after: Limit::NONE,
            max_retry_after: Limit::NONE,
            guards: Guards::NONE,
        }
    }

    /// The defaults, named after the function in which `Marker` is declared.
    #[inline]
    pub const fn at<Marker>() -> Self {
        Self::new(Name::Marker(type_name::<Marker>))
    }
}

impl Settings<'_> {
    #[inline]
    pub fn name(mut self, name: &'static str) -> Self {
        self.name = Name::Given(name);
        self
    }

    #[inline]
    pub fn quiet(mut self, is_quiet: bool) -> Self {
        self.is_quiet = is_quiet;
        self
    }

    /// Takes the two limits of a policy that matter before any failure.
    #[inline]
    pub fn limits_of(mut self, policy: Policy) -> Self {
        self.max_retry_after.set(Some(policy.max_retry_after));
        self.needs_clock |= self.max_elapsed.set(policy.max_elapsed);
        self
    }
}

#[cfg(feature = "std")]
impl<'a> Settings<'a> {
    /// Takes all that a `Retry` holds, but for its policy.
    #[inline]
    pub fn with(mut self, retry: &'a Snapshot) -> Self {
        let shared = &retry.settings;
        self.name = shared.name.map_or(self.name, Name::Given);
        self.guards.stop = Some(&retry.stop);
        self.quiet(shared.is_quiet)
            .attempt_timeout(shared.attempt_timeout)
            .total_timeout(shared.total_timeout)
            .breaker(shared.breaker.as_ref())
            .budget(shared.budget.as_ref())
            .bulkhead(shared.bulkhead.as_ref())
            .pacer(shared.pacer.as_ref())
    }

    /// For a sync call, which cannot be cancelled: `total_timeout` acts as `max_elapsed`.
    #[inline]
    pub fn blocking(mut self) -> Self {
        self.is_blocking = true;
        self.max_elapsed = self.max_elapsed.min(self.total_timeout);
        self.total_timeout = Limit::NONE;
        self
    }

    #[inline]
    pub fn attempt_timeout(mut self, limit: Option<Duration>) -> Self {
        self.needs_clock |= self.attempt_timeout.set(limit);
        self
    }

    #[inline]
    pub fn total_timeout(mut self, limit: Option<Duration>) -> Self {
        self.needs_clock |= self.total_timeout.set(limit);
        self
    }

    /// Zero would make every failure the first, and the call endless, so it counts as unset.
    #[inline]
    pub fn reset_after(mut self, long: Option<Duration>) -> Self {
        self.needs_clock |= self.reset_after.set(long.filter(|long| !long.is_zero()));
        self
    }

    #[inline]
    pub fn breaker(mut self, breaker: Option<&'a CircuitBreaker>) -> Self {
        self.guards.breaker = breaker.or(self.guards.breaker);
        self
    }

    #[inline]
    pub fn budget(mut self, budget: Option<&'a Budget>) -> Self {
        self.guards.budget = budget.or(self.guards.budget);
        self
    }

    #[inline]
    pub fn bulkhead(mut self, bulkhead: Option<&'a Bulkhead>) -> Self {
        self.guards.bulkhead = bulkhead.or(self.guards.bulkhead);
        self
    }

    #[inline]
    pub fn pacer(mut self, pacer: Option<&'a Pacer>) -> Self {
        self.guards.pacer = pacer.or(self.guards.pacer);
        self.needs_clock |= pacer.is_some();
        self
    }

    #[inline]
    pub fn cost(mut self, cost: u32) -> Self {
        self.cost = cost;
        self
    }
}
