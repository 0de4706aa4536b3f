//! Option values that are expressions, converted to what the runtime takes.

use core::time::Duration;

use crate::backoff::Policy;
use crate::specialize::Level;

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

pub struct Value<T>(T);

impl<T> Level<1, Value<T>> {
    #[inline]
    pub fn count(self) -> u32
    where
        T: AttemptCount,
    {
        self.0.0.count()
    }
}

#[inline]
pub fn value<T>(value: T) -> Level<1, Value<T>> {
    Level(Value(value))
}

/// A value whose type is still unknown, such as `delay.into()`, fits this level, and so is a `Duration`.
impl Level<1, Value<Duration>> {
    #[inline]
    #[expect(clippy::unnecessary_wraps, reason = "the same method as on the level below")]
    pub fn or_unset(&self) -> Option<Duration> {
        Some(self.0.0)
    }
}

impl<T> Value<T> {
    #[inline]
    pub fn or_unset(&self) -> Option<Duration>
    where
        T: OptionalDuration,
    {
        self.0.get()
    }
}

impl Value<Option<Duration>> {
    /// `None` leaves the policy as it is.
    #[inline]
    pub fn apply(&self, policy: Policy, set: impl FnOnce(Policy, Duration) -> Policy) -> Policy {
        self.0.map_or(policy, |duration| set(policy, duration))
    }
}

#[diagnostic::on_unimplemented(
    message = "this option takes a duration, not a `{Self}`",
    label = "expected a literal such as \"250ms\", a `Duration`, or an `Option<Duration>`"
)]
pub trait OptionalDuration {
    fn get(&self) -> Option<Duration>;
}

#[diagnostic::do_not_recommend]
impl OptionalDuration for Option<Duration> {
    #[inline]
    fn get(&self) -> Option<Duration> {
        *self
    }
}
