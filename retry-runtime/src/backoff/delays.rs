//! A position in a policy's schedule.

use core::iter::FusedIterator;
use core::time::Duration;

use crate::backoff::curve::Backoff;
use crate::backoff::policy::Policy;
use crate::backoff::random::Jitter;

/// What a wait counts as at the least where time decides, so that waits of zero end too.
const LEAST_STEP: Duration = Duration::from_millis(1);

/// The waits of a [`Policy`], from [`Policy::delays`].
///
/// ```
/// use retry_runtime::Policy;
///
/// let waits = || Policy::new().max_attempts(4).delays().seed(7);
/// assert_eq!(waits().count(), 3);
/// assert!(waits().eq(waits()));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Delays {
    policy: Policy,
    /// `None` for no limit.
    count: Option<u32>,
    /// What is left of `max_elapsed`, where that ends the waits.
    time_left: Option<Duration>,
    taken: u32,
    previous: Duration,
    jitter: Jitter,
}

impl Delays {
    #[inline]
    pub(crate) fn new(policy: Policy) -> Self {
        Self {
            policy,
            count: policy.attempt_limit(false).map(|attempts| attempts - 1),
            time_left: policy.max_elapsed.filter(|_| policy.max_attempts.is_none()),
            taken: 0,
            previous: Duration::ZERO,
            jitter: Jitter::UNSEEDED,
        }
    }

    /// Makes the jitter repeatable.
    pub fn seed(mut self, seed: u64) -> Self {
        self.jitter = Jitter::seeded(seed);
        self
    }

    #[inline]
    fn is_spent(&self) -> bool {
        self.count.is_some_and(|count| self.taken >= count)
    }

    /// Counts `waits` as taken, without computing them.
    #[inline]
    fn pass(&mut self, waits: u32) {
        self.taken = self.taken.saturating_add(waits);
        self.jitter.skip(waits);
    }

    fn take_next(&mut self) -> Duration {
        self.previous = self.policy.wait(self.taken, self.previous, &mut self.jitter);
        self.taken = self.taken.saturating_add(1);
        self.previous
    }
}

impl Iterator for Delays {
    type Item = Duration;

    fn next(&mut self) -> Option<Duration> {
        let wait = (!self.is_spent()).then(|| self.take_next())?;
        if let Some(left) = self.time_left {
            self.time_left = left.checked_sub(wait.max(LEAST_STEP));
            if self.time_left.is_none() {
                self.count = Some(0);
                return None;
            }
        }
        Some(wait)
    }

    fn nth(&mut self, n: usize) -> Option<Duration> {
        if self.policy.backoff == Backoff::DecorrelatedJitter || self.time_left.is_some() {
            // These waits, or their number, depend on those before.
            for _ in 0..n {
                self.next()?;
            }
        } else {
            self.pass(u32::try_from(n).unwrap_or(u32::MAX));
        }
        self.next()
    }
}

impl FusedIterator for Delays {}
