//! The time limits of one call.

use core::time::Duration;

#[cfg(feature = "std")]
use super::Cause;
use crate::Policy;
#[cfg(feature = "std")]
use crate::time::Moment;

/// When `max_elapsed` and `total_timeout` run out. Without `std` there is no clock, and neither
/// option is accepted.
#[derive(Clone, Copy, Debug)]
pub struct Deadlines {
    #[cfg(feature = "std")]
    last_wait_ends: Moment,
    #[cfg(feature = "std")]
    call_ends: Moment,
}

#[cfg(not(feature = "std"))]
#[expect(clippy::unused_self, reason = "the same interface as with `std`")]
impl Deadlines {
    pub const NONE: Self = Self {};

    #[inline]
    pub fn start(_: &Policy, _: Option<Duration>) -> Self {
        Self::NONE
    }

    pub(crate) fn is_limited(self) -> bool {
        false
    }

    pub(crate) fn time_left(self) -> Option<Duration> {
        None
    }
}

#[cfg(feature = "std")]
impl Deadlines {
    pub const NONE: Self = Self { last_wait_ends: Moment::NEVER, call_ends: Moment::NEVER };

    /// Reads the clock only if there is a limit.
    #[inline]
    pub fn start(policy: &Policy, total_timeout: Option<Duration>) -> Self {
        if policy.max_elapsed.is_none() && total_timeout.is_none() {
            return Self::NONE;
        }
        let now = Moment::now();
        let end_of =
            |limit: Option<Duration>| limit.map_or(Moment::NEVER, |limit| now.after(limit));
        let call_ends = end_of(total_timeout);
        Self { last_wait_ends: end_of(policy.max_elapsed).min(call_ends), call_ends }
    }

    /// When a retry hook, or an attempt with no timeout of its own, is cancelled.
    pub fn of_call(self) -> Moment {
        self.call_ends
    }

    /// When an attempt that begins now is cancelled.
    pub fn of_attempt(self, attempt_timeout: Duration) -> Moment {
        Moment::now().after(attempt_timeout).min(self.call_ends)
    }

    /// When `on_give_up` is cancelled. If the timeout itself ended the call, the hook gets the same
    /// allowance afresh: cancelling it at once would lose the dead letter.
    pub fn of_last_hook(self, total_timeout: Duration) -> Moment {
        if self.call_ends.has_passed() {
            Moment::now().after(total_timeout)
        } else {
            self.call_ends
        }
    }

    /// Which timeout cancelled the attempt that was due at `deadline`.
    pub fn timeout_at(self, deadline: Moment) -> Cause {
        if deadline < self.call_ends { Cause::AttemptTimeout } else { Cause::TotalTimeout }
    }

    #[inline]
    pub(crate) fn is_limited(self) -> bool {
        self.last_wait_ends != Moment::NEVER
    }

    #[inline]
    pub(crate) fn time_left(self) -> Option<Duration> {
        self.last_wait_ends.time_left()
    }
}
