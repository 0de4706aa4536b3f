//! A position in a policy's schedule.

use core::iter::FusedIterator;
use core::time::Duration;

use crate::backoff::curve::{Backoff, Curve};
use crate::backoff::random::Jitter;

/// The waits of a [`Policy`](crate::Policy): one fewer than its attempts.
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
    backoff: Backoff,
    curve: Curve,
    /// `None` for no limit.
    count: Option<u32>,
    taken: u32,
    previous: Duration,
    pub(crate) jitter: Jitter,
}

impl Delays {
    #[inline]
    pub(crate) fn new(backoff: Backoff, curve: Curve, count: Option<u32>) -> Self {
        Self { backoff, curve, count, taken: 0, previous: Duration::ZERO, jitter: Jitter::UNSEEDED }
    }

    /// Makes the jitter repeatable.
    pub fn seed(mut self, seed: u64) -> Self {
        self.jitter = Jitter::seeded(seed);
        self
    }

    #[inline]
    pub(crate) fn is_spent(&self) -> bool {
        self.count.is_some_and(|count| self.taken >= count)
    }

    /// Counts `waits` as taken, without computing them.
    #[inline]
    pub(crate) fn pass(&mut self, waits: u32) {
        self.taken = self.taken.saturating_add(waits);
        self.jitter.skip(waits);
    }

    pub(crate) fn take_next(&mut self) -> Duration {
        self.previous =
            self.backoff.wait(&self.curve, self.taken, self.previous, || self.jitter.draw());
        self.taken = self.taken.saturating_add(1);
        self.previous
    }
}

impl Iterator for Delays {
    type Item = Duration;

    fn next(&mut self) -> Option<Duration> {
        (!self.is_spent()).then(|| self.take_next())
    }

    fn nth(&mut self, n: usize) -> Option<Duration> {
        if self.backoff == Backoff::DecorrelatedJitter {
            // The one schedule whose waits depend on those before.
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
