//! The settings that a call holds from its beginning, as a list of types.

use core::marker::PhantomData;
use core::time::Duration;

use super::Call;
use crate::backoff::Policy;
use crate::engine::{Deadlines, Terms};
use crate::site::{Name, Site};
#[cfg(feature = "std")]
use {
    super::timed::Ticketed,
    crate::clock::Moment,
    crate::guards::{Admission, Budget, Bulkhead, CircuitBreaker},
};

pub trait Settings {
    /// Whether `until` must see a value before it counts as a success.
    const POLLS: bool = false;
    const CAN_TIME_OUT: bool = false;

    fn terms(&mut self) -> Terms<'_>;
}

/// The first setting: the site whose marker type this is.
pub struct At<Marker>(pub(crate) PhantomData<fn() -> Marker>);

impl<Marker: 'static> Settings for At<Marker> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn terms(&mut self) -> Terms<'_> {
        Terms::new(Site::of::<Marker>())
    }
}

/// Defines a setting that holds `$value`, and amends the terms of those before it.
macro_rules! setting {
    ($name:ident$(<$life:lifetime>)?($value:ty) $(where $flag:ident)?, |$held:pat_param, $terms:pat_param| $amend:expr) => {
        pub struct $name<$($life,)? Before>(Before, $value);

        impl<$($life,)? Before: Settings> Settings for $name<$($life,)? Before> {
            const POLLS: bool = Before::POLLS || setting!(@is POLLS $($flag)?);
            const CAN_TIME_OUT: bool = Before::CAN_TIME_OUT || setting!(@is CAN_TIME_OUT $($flag)?);

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn terms(&mut self) -> Terms<'_> {
                let mut terms = self.0.terms();
                let ($held, $terms) = (&mut self.1, &mut terms);
                $amend;
                terms
            }
        }
    };
    (@is POLLS POLLS) => { true };
    (@is CAN_TIME_OUT CAN_TIME_OUT) => { true };
    (@is $($other:ident)*) => { false };
}

setting!(Named(Name), |name, terms| terms.site.name = *name);
setting!(Independent(bool), |is_set, terms| terms.is_independent = *is_set);
setting!(Polling(()) where POLLS, |(), _| {});
setting!(Limited(Deadlines), |deadlines, terms| terms.deadlines = *deadlines);

#[cfg(feature = "std")]
setting!(Timed(Option<Duration>) where CAN_TIME_OUT, |limit, terms| terms.attempt_timeout = *limit);
#[cfg(feature = "std")]
setting!(Resetting((Option<Duration>, Moment)), |(long, began), terms| {
    terms.reset_after = long.map(|long| (long, began));
});
#[cfg(feature = "std")]
setting!(WithBreaker<'a>((Option<&'a CircuitBreaker>, Admission)), |(breaker, first), terms| {
    terms.guards.breaker = breaker.map(|breaker| (breaker, first));
});
#[cfg(feature = "std")]
setting!(WithBudget<'a>(Option<&'a Budget>), |budget, terms| terms.guards.budget = *budget);
#[cfg(feature = "std")]
setting!(WithBulkhead<'a>(Option<&'a Bulkhead>), |bulkhead, terms| {
    terms.guards.bulkhead = *bulkhead;
});

impl<F, R, S, Running> Call<F, R, S, Running> {
    #[inline]
    fn with<New, NewRunning>(self, add: impl FnOnce(S) -> New) -> Call<F, R, New, NewRunning> {
        Call::new(self.fallible, self.records, add(self.settings))
    }

    #[inline]
    pub fn name(self, name: &'static str) -> Call<F, R, Named<S>, Running> {
        self.with(|before| Named(before, Name(name)))
    }

    #[inline]
    pub fn independent(self, is_set: bool) -> Call<F, R, Independent<S>, Running> {
        self.with(|before| Independent(before, is_set))
    }

    #[inline]
    pub fn polling(self) -> Call<F, R, Polling<S>, Running> {
        self.with(|before| Polling(before, ()))
    }

    /// Starts the clock on the policy's `max_elapsed`, and on `total_timeout`.
    #[inline]
    pub fn time_limits(
        self,
        policy: Policy,
        total_timeout: Option<Duration>,
    ) -> Call<F, R, Limited<S>, Running> {
        self.with(|before| Limited(before, Deadlines::start(policy.max_elapsed, total_timeout)))
    }
}

#[cfg(feature = "std")]
impl<F, R, S, Running> Call<F, R, S, Running> {
    /// Lets attempts be cancelled: by this timeout, or by the total one.
    #[inline]
    pub fn attempt_timeout(self, limit: Option<Duration>) -> Call<F, R, Timed<S>, Ticketed> {
        self.with(|before| Timed(before, limit))
    }

    /// Zero would make every failure the first, and the call endless, so it counts as unset.
    #[inline]
    pub fn reset_after(self, long: Option<Duration>) -> Call<F, R, Resetting<S>, Running> {
        let long = long.filter(|long| !long.is_zero());
        self.with(|before| Resetting(before, (long, Moment::NEVER)))
    }

    #[inline]
    pub fn breaker(
        self,
        breaker: Option<&CircuitBreaker>,
    ) -> Call<F, R, WithBreaker<'_, S>, Running> {
        self.with(|before| WithBreaker(before, (breaker, Admission::NONE)))
    }

    #[inline]
    pub fn budget(self, budget: Option<&Budget>) -> Call<F, R, WithBudget<'_, S>, Running> {
        self.with(|before| WithBudget(before, budget))
    }

    #[inline]
    pub fn bulkhead(
        self,
        bulkhead: Option<&Bulkhead>,
    ) -> Call<F, R, WithBulkhead<'_, S>, Ticketed> {
        self.with(|before| WithBulkhead(before, bulkhead))
    }
}
