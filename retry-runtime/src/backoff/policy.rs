//! The attempt limit, schedule and time limits of a call, as one value.

use core::num::NonZeroU32;
use core::time::Duration;

use crate::backoff::curve::Backoff;
use crate::backoff::delays::Delays;
use crate::backoff::random::Jitter;

const DEFAULT_ATTEMPTS: u32 = 3;
const DEFAULT_MAX_DELAY: Duration = Duration::from_secs(20);
/// How far a schedule may grow that begins at or above the default cap.
const LARGE_BASE_GROWTH: u32 = 8;
pub(crate) const UNLIMITED: u32 = u32::MAX;

/// Retry settings to share between functions or choose at run time.
///
/// Each method has the name and meaning of the attribute's option. A value that makes no sense is
/// clamped to the nearest one that does, and never panics.
///
/// ```
/// use retry_runtime::{Backoff, Policy, retry};
/// use std::time::Duration;
///
/// const PATIENT: Policy = Policy::new()
///     .max_attempts(5)
///     .backoff(Backoff::Exponential)
///     .base_delay(Duration::from_secs(1));
///
/// #[retry(policy = PATIENT)]
/// fn read_lease() -> std::io::Result<String> {
///     std::fs::read_to_string("lease")
/// }
///
/// let seconds: Vec<u64> = PATIENT.delays().map(|wait| wait.as_secs()).collect();
/// assert_eq!(seconds, [1, 2, 4, 8]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Policy {
    pub(crate) max_attempts: Option<NonZeroU32>,
    pub(crate) backoff: Backoff,
    pub(crate) base_delay: Duration,
    pub(crate) max_delay: Option<Duration>,
    pub(crate) factor: f64,
    pub(crate) max_elapsed: Option<Duration>,
    pub(crate) max_retry_after: Duration,
}

impl Policy {
    /// The defaults: 3 attempts, with full jitter from 100 ms, doubling up to 20 s.
    #[inline]
    pub const fn new() -> Self {
        Self {
            max_attempts: None,
            backoff: Backoff::FullJitter,
            base_delay: Duration::from_millis(100),
            max_delay: None,
            factor: 2.0,
            max_elapsed: None,
            max_retry_after: Duration::from_secs(60),
        }
    }

    /// Calls in all, the first included. 0 acts as 1, and `u32::MAX` as no limit.
    #[inline]
    pub const fn max_attempts(mut self, attempts: u32) -> Self {
        self.max_attempts = NonZeroU32::new(if attempts == 0 { 1 } else { attempts });
        self
    }

    /// Lifts the attempt limit, like `max_attempts = "unlimited"`.
    #[inline]
    pub const fn unlimited_attempts(self) -> Self {
        self.max_attempts(UNLIMITED)
    }

    /// The schedule.
    #[inline]
    pub const fn backoff(mut self, backoff: Backoff) -> Self {
        self.backoff = backoff;
        self
    }

    /// The schedule's first wait, before jitter.
    #[inline]
    pub const fn base_delay(mut self, delay: Duration) -> Self {
        self.base_delay = delay;
        self
    }

    /// The cap on the schedule's waits. It wins over a larger `base_delay`. Unless set, it is 20 s,
    /// or for a `base_delay` of 20 s or more, 8 times that.
    #[inline]
    pub const fn max_delay(mut self, delay: Duration) -> Self {
        self.max_delay = Some(delay);
        self
    }

    /// The growth of the exponential schedules. Anything under 1, or NaN, acts as 1.
    #[inline]
    pub const fn factor(mut self, factor: f64) -> Self {
        self.factor = if factor >= 1.0 { factor.min(f64::MAX) } else { 1.0 };
        self
    }

    /// No wait begins that would end later than this after the call began.
    ///
    /// Unless `max_attempts` is set too, this alone decides when the call gives up.
    #[cfg(feature = "std")]
    #[inline]
    pub const fn max_elapsed(mut self, limit: Duration) -> Self {
        self.max_elapsed = Some(limit);
        self
    }

    /// A server's hint to wait longer than this ends the call at once.
    #[inline]
    pub const fn max_retry_after(mut self, limit: Duration) -> Self {
        self.max_retry_after = limit;
        self
    }

    /// The waits between the attempts of a call that keeps failing, hints aside.
    ///
    /// They number one fewer than the attempts. With `max_elapsed` and no `max_attempts`, they end
    /// before their sum would pass that limit, counting each as at least a millisecond.
    #[inline]
    pub fn delays(&self) -> Delays {
        Delays::new(*self)
    }

    /// `None` for no limit. The default applies only where nothing else would end the call.
    #[inline]
    pub(crate) fn attempt_limit(&self, is_bounded_otherwise: bool) -> Option<u32> {
        match self.max_attempts {
            Some(limit) => (limit.get() != UNLIMITED).then_some(limit.get()),
            None if is_bounded_otherwise || self.max_elapsed.is_some() => None,
            None => Some(DEFAULT_ATTEMPTS),
        }
    }

    /// The `n`-th wait, counted from 0. `previous` is the one before it, or zero.
    pub(crate) fn wait(&self, n: u32, previous: Duration, jitter: &mut Jitter) -> Duration {
        let curve = (self.base_delay, self.get_max_delay(), self.factor);
        self.backoff.wait(curve, n, previous, || jitter.draw())
    }
}

/// The settings in effect, defaults included.
impl Policy {
    /// `None` if there is no limit, or if `max_elapsed` alone decides.
    #[must_use]
    pub fn get_max_attempts(&self) -> Option<u32> {
        self.attempt_limit(false)
    }

    /// The schedule.
    #[must_use]
    pub const fn get_backoff(&self) -> Backoff {
        self.backoff
    }

    /// The schedule's first wait, before jitter and the cap.
    #[must_use]
    pub const fn get_base_delay(&self) -> Duration {
        self.base_delay
    }

    /// The cap on the schedule's waits.
    #[inline]
    #[must_use]
    pub fn get_max_delay(&self) -> Duration {
        match self.max_delay {
            Some(cap) => cap,
            None if self.base_delay < DEFAULT_MAX_DELAY => DEFAULT_MAX_DELAY,
            None => self.base_delay.saturating_mul(LARGE_BASE_GROWTH),
        }
    }

    /// The growth of the exponential schedules.
    #[must_use]
    pub const fn get_factor(&self) -> f64 {
        self.factor
    }

    /// `None` if there is no time limit.
    #[must_use]
    pub const fn get_max_elapsed(&self) -> Option<Duration> {
        self.max_elapsed
    }

    /// The longest hint from a server that is waited for.
    #[must_use]
    pub const fn get_max_retry_after(&self) -> Duration {
        self.max_retry_after
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self::new()
    }
}
