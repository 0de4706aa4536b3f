//! The three ways in which servers limit a rate, on any clock.

use std::collections::VecDeque;
use std::time::Duration;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Counting {
    /// The count starts afresh each period.
    FixedWindow,
    /// The calls of the last period count.
    SlidingWindow,
    /// A period refills the whole burst, evenly.
    TokenBucket,
}

/// So many calls in a period.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub counting: Counting,
    pub calls: u32,
    pub period: Duration,
}

impl Limit {
    /// Calls a second.
    #[must_use]
    pub fn rate(&self) -> f64 {
        f64::from(self.calls) / self.period.as_secs_f64()
    }
}

pub struct Limiter {
    pub limit: Limit,
    /// When each call in the window stops counting.
    expiries: VecDeque<Duration>,
    /// When the bucket is full again.
    full_at: Duration,
}

impl Limiter {
    #[must_use]
    pub const fn new(limit: Limit) -> Self {
        Self { limit, expiries: VecDeque::new(), full_at: Duration::ZERO }
    }

    /// Counts a call that arrives at `now`.
    ///
    /// # Errors
    /// If it is over the limit: the whole seconds until one is not, as in `Retry-After`.
    pub fn admit(&mut self, now: Duration) -> Result<(), u64> {
        let Limit { counting, calls, period } = self.limit;
        let refuse = |until: Duration| Err(whole_seconds(until.saturating_sub(now)));
        if counting == Counting::TokenBucket {
            let full_at = self.full_at.max(now) + period / calls;
            if full_at > now + period {
                return refuse(full_at.saturating_sub(period));
            }
            self.full_at = full_at;
            return Ok(());
        }
        self.expiries.drain(..self.expiries.partition_point(|expiry| *expiry <= now));
        if let Some(excess) = self.expiries.len().checked_sub(calls as usize) {
            return refuse(self.expiries[excess]);
        }
        self.expiries.push_back(match counting {
            Counting::FixedWindow => period.mul_f64(now.div_duration_f64(period).floor() + 1.0),
            _ => now + period,
        });
        Ok(())
    }

    /// What a server would announce after [`admit`](Self::admit): the calls that remain, and the
    /// time until the bucket is full, or the oldest call leaves the window.
    #[must_use]
    pub fn quota(&self, now: Duration) -> (u64, Duration) {
        let Limit { counting, calls, period } = self.limit;
        let (used, reset) = if counting == Counting::TokenBucket {
            let refill = self.full_at.saturating_sub(now);
            (refill.as_nanos().div_ceil((period / calls).as_nanos()), refill)
        } else {
            let oldest = self.expiries.front().unwrap_or(&now);
            (self.expiries.len() as u128, oldest.saturating_sub(now))
        };
        (u64::from(calls).saturating_sub(used.try_into().unwrap_or(u64::MAX)), reset)
    }
}

/// Rounded up, as servers round.
#[must_use]
pub fn whole_seconds(time: Duration) -> u64 {
    time.as_secs() + u64::from(time.subsec_nanos() > 0)
}
