//! The value of `backoff`, where it is an expression.

use core::borrow::Borrow;
use core::iter::Take;
use core::time::Duration;

use crate::backoff::{Backoff, Policy};
use crate::engine::Plan;
use crate::specialize::Level;

/// Its methods have no bounds, so that a value of the wrong type is only one error.
pub enum Schedule<Waits> {
    BuiltIn(Backoff),
    Own { waits: Waits, next: fn(&mut Waits) -> Option<Duration>, most: Option<usize> },
}

impl<Waits> Schedule<Waits> {
    /// Takes a temporary copy of the policy, in which a `Backoff` is set.
    #[inline]
    pub fn plan<'a>(&'a mut self, policy: &'a mut Policy) -> Plan<'a> {
        match self {
            Self::BuiltIn(backoff) => {
                policy.backoff = *backoff;
                Plan::new(policy)
            }
            Self::Own { .. } => Plan::with_waits(policy, self),
        }
    }

    /// For a call that nothing else bounds.
    #[inline]
    pub fn length(&self) -> Level<2, Level<1, &Self>> {
        Level(Level(self))
    }

    /// For a `Backoff`, which the policy counts, or a value that is refused as no schedule at all.
    #[inline]
    pub fn is_known(&self) {}
}

/// `take` bounds any iterator, though it has an exact size only if that one does.
impl<Waits> Level<2, Level<1, &Schedule<Take<Waits>>>> {
    #[inline]
    pub fn is_known(&self) {}
}

impl<Waits: Iterator> Level<1, &Schedule<Waits>> {
    #[inline]
    pub fn is_known(&self)
    where
        Waits: KnownLength,
    {
    }
}

impl<Waits> Iterator for Schedule<Waits> {
    type Item = Duration;

    fn next(&mut self) -> Option<Duration> {
        match self {
            Self::BuiltIn(_) => None,
            Self::Own { waits, next, .. } => next(waits),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, if let Self::Own { most, .. } = self { *most } else { None })
    }
}

/// The waits of a `Backoff`.
pub enum NoWaits {}

#[diagnostic::on_unimplemented(
    message = "this iterator's length is unknown, so nothing says how many attempts to make",
    label = "it may never end",
    note = "add `max_attempts = ..`; with `\"unlimited\"`, the call goes on until the iterator ends"
)]
pub trait KnownLength {}
#[diagnostic::do_not_recommend]
impl<Waits: ExactSizeIterator> KnownLength for Waits {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a schedule",
    label = "expected a name such as \"full_jitter\", a `Backoff`, or an iterator or collection of `Duration`s",
    note = "for the same wait every time, write `backoff = \"fixed\", base_delay = ..`"
)]
pub trait IntoSchedule<Waits> {
    fn into_schedule(self) -> Schedule<Waits>;
}

#[diagnostic::do_not_recommend]
impl IntoSchedule<NoWaits> for Backoff {
    #[inline]
    fn into_schedule(self) -> Schedule<NoWaits> {
        Schedule::BuiltIn(self)
    }
}

#[diagnostic::do_not_recommend]
impl<I: IntoIterator<Item: Borrow<Duration>>> IntoSchedule<I::IntoIter> for I {
    #[inline]
    fn into_schedule(self) -> Schedule<I::IntoIter> {
        let waits = self.into_iter();
        let most = waits.size_hint().1;
        Schedule::Own { waits, next: |waits| Some(*waits.next()?.borrow()), most }
    }
}
