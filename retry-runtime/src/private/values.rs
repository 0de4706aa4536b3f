//! Option values that are expressions, converted to what the runtime takes.

use core::borrow::Borrow;
use core::fmt::Display;
use core::time::Duration;

use crate::{Backoff, Policy};

#[diagnostic::on_unimplemented(
    message = "`max_attempts` is a whole number, not a `{Self}`",
    note = "for no limit, write `max_attempts = \"unlimited\"`"
)]
pub trait AttemptCount {
    fn count(self) -> u32;
}

macro_rules! attempt_count {
    ($($integer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl AttemptCount for $integer {
            #[inline]
            fn count(self) -> u32 {
                u32::try_from(self.max(1)).unwrap_or(u32::MAX)
            }
        }
    )*};
}

attempt_count!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

/// The value of `backoff = expression`. Its methods have no bounds, so that a value of the wrong
/// type is only one error.
pub enum Schedule<Waits> {
    BuiltIn(Backoff),
    Own(Waits, fn(&mut Waits) -> Option<Duration>),
}

impl<Waits> Schedule<Waits> {
    #[inline]
    pub fn applied_to(&self, policy: Policy) -> Policy {
        match self {
            Self::BuiltIn(backoff) => policy.backoff(*backoff),
            Self::Own(..) => policy,
        }
    }

    #[inline]
    pub fn own_waits(&mut self) -> Option<&mut dyn Iterator<Item = Duration>> {
        if matches!(self, Self::Own(..)) { Some(self) } else { None }
    }
}

impl<Waits> Iterator for Schedule<Waits> {
    type Item = Duration;

    fn next(&mut self) -> Option<Duration> {
        match self {
            Self::BuiltIn(_) => None,
            Self::Own(waits, next) => next(waits),
        }
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a schedule",
    label = "expected a name such as \"full_jitter\", a `Backoff`, or an iterator or collection of `Duration`s",
    note = "for the same wait every time, write `backoff = \"fixed\", base_delay = ..`"
)]
pub trait IntoSchedule<Waits> {
    fn into_schedule(self) -> Schedule<Waits>;
}

#[diagnostic::do_not_recommend]
impl IntoSchedule<()> for Backoff {
    #[inline]
    fn into_schedule(self) -> Schedule<()> {
        Schedule::BuiltIn(self)
    }
}

#[diagnostic::do_not_recommend]
impl<I: IntoIterator<Item: Borrow<Duration>>> IntoSchedule<I::IntoIter> for I {
    #[inline]
    fn into_schedule(self) -> Schedule<I::IntoIter> {
        Schedule::Own(self.into_iter(), |waits| Some(*waits.next()?.borrow()))
    }
}

/// The value of `log_error`.
#[inline]
pub fn error_text(wanted: bool, error: &impl Display) -> Option<&dyn Display> {
    if wanted { Some(error) } else { None }
}

/// Lets deref coercion take a policy from a reference, an `Arc` or a lock's guard.
#[inline]
pub fn policy(policy: &Policy) -> Policy {
    *policy
}

#[diagnostic::on_unimplemented(
    message = "this gives a `{Self}` of its own to every call, so it would never see another call's failures",
    label = "expected a reference or an `Arc`",
    note = "keep the guard in a `static`, an `Arc` or a field of `self`, and name it here"
)]
pub trait SharedGuard {}
#[diagnostic::do_not_recommend]
impl<T: ?Sized> SharedGuard for &T {}
#[cfg(feature = "std")]
#[diagnostic::do_not_recommend]
impl<T> SharedGuard for std::sync::Arc<T> {}
#[cfg(feature = "std")]
#[diagnostic::do_not_recommend]
impl<T> SharedGuard for std::rc::Rc<T> {}

/// Lets deref coercion take a guard from a reference, an `Arc` or a `LazyLock`.
#[inline]
pub fn guard<Guard>(guard: &Guard) -> &Guard {
    guard
}

#[inline]
pub fn is_shared(_: &impl SharedGuard) {}

/// Only a `static` can be borrowed for ever. rustc quotes the line of the bound that fails.
#[inline]
pub fn is_static<Guard>(_: Guard)
where
    Guard: 'static, // A `const` guard is new on every call, and never trips. Make it a `static`.
{
}
