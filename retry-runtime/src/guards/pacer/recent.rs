//! Counts unpaced attempts without a lock. A race may miscount a few, which an estimate can bear.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use super::attempt::{Sent, Tally};
use crate::clock::Moment;

/// The count starts afresh after this long, which is over the longest usual window.
const HORIZON_MILLIS: u32 = 64_000;

pub(super) struct Recent {
    cost: AtomicU64,
    since_millis: AtomicU32,
}

impl Recent {
    pub const fn new() -> Self {
        Self { cost: AtomicU64::new(0), since_millis: AtomicU32::new(0) }
    }

    pub fn count(&self, cost: u32, now: Moment) -> Sent {
        if self.cost.fetch_add(cost.into(), Relaxed) == 0 || self.age(now) >= HORIZON_MILLIS {
            self.cost.store(cost.into(), Relaxed);
            self.since_millis.store(now.wrapping_millis(), Relaxed);
        }
        Sent::unpaced(now, cost)
    }

    pub fn uncount(&self, cost: u32) {
        let _ = self.cost.fetch_update(Relaxed, Relaxed, |sum| sum.checked_sub(cost.into()));
    }

    #[expect(clippy::cast_precision_loss, reason = "an estimate")]
    pub fn until(&self, moment: Moment) -> Tally {
        let seconds = f64::from(self.age(moment).min(HORIZON_MILLIS)) / 1000.0;
        Tally { accepted: self.cost.load(Relaxed) as f64, seconds }
    }

    /// Either way, since another thread may have read the clock later.
    fn age(&self, now: Moment) -> u32 {
        let (now, since) = (now.wrapping_millis(), self.since_millis.load(Relaxed));
        now.wrapping_sub(since).min(since.wrapping_sub(now))
    }
}

impl Clone for Recent {
    fn clone(&self) -> Self {
        let (cost, since_millis) = (self.cost.load(Relaxed), self.since_millis.load(Relaxed));
        Self { cost: cost.into(), since_millis: since_millis.into() }
    }
}
