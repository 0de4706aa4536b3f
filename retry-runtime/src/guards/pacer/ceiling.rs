//! The limit that the user gave, as a token bucket.

use std::time::Duration;

use crate::clock::Moment;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct Ceiling {
    pub calls: u32,
    pub period: Duration,
    pub burst: u32,
}

impl Ceiling {
    pub(super) fn rate(self) -> f64 {
        f64::from(self.calls) / self.period.as_secs_f64()
    }

    /// The time in which the bucket gains `cost`, rounded up.
    pub(super) fn time_for(self, cost: u64) -> Duration {
        let nanos = self.period.as_nanos().saturating_mul(cost.into()).div_ceil(self.calls.into());
        nanos.try_into().map_or(Duration::MAX, Duration::from_nanos)
    }

    /// When a bucket that is full at `full_at` holds `cost`. A cost over the burst needs only a full
    /// bucket, and later calls wait for the rest.
    pub(super) fn due(self, full_at: Moment, cost: u32) -> Moment {
        full_at.before(self.time_for(self.burst.saturating_sub(cost).into()))
    }
}
