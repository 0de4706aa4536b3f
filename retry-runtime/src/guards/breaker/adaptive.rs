//! Client-side throttling, which sheds a share of calls as fewer are accepted.

use std::time::Duration;

use super::circuit::Ticket;
use super::{BreakerState, Health};
use crate::backoff::random::Jitter;
use crate::time::Moment;

/// The window slides by one of these at a time.
const BUCKETS: u32 = 20;

#[derive(Clone, Copy, Default)]
struct Counts {
    requests: u64,
    accepts: u64,
}

pub(super) struct Throttle {
    pub epoch: u32,
    multiplier: f64,
    min_calls: u32,
    bucket_length: Duration,
    /// The current bucket first.
    buckets: [Counts; BUCKETS as usize],
    bucket_began: Moment,
    jitter: Jitter,
}

impl Throttle {
    pub fn new(multiplier: f64, window: Duration, min_calls: u32) -> Self {
        Self {
            epoch: 0,
            multiplier,
            min_calls,
            bucket_length: (window / BUCKETS).max(Duration::from_nanos(1)),
            buckets: Default::default(),
            bucket_began: Moment::now(),
            jitter: Jitter::UNSEEDED,
        }
    }

    pub fn admit(&mut self) -> Option<Ticket> {
        self.slide();
        let share = self.share_to_shed();
        if share > 0.0 && self.jitter.draw() < share {
            self.buckets[0].requests += 1;
            return None;
        }
        Some(Ticket { epoch: self.epoch, probe: None })
    }

    /// A request is counted when it ends, or a burst of calls in flight would look like failures.
    pub fn settle(&mut self, ticket: Ticket, health: Option<Health>) {
        if ticket.epoch == self.epoch && health.is_some() {
            self.slide();
            self.buckets[0].requests += 1;
            self.buckets[0].accepts += u64::from(health == Some(Health::Answering));
        }
    }

    pub fn reset(&mut self) {
        self.epoch = self.epoch.wrapping_add(1);
        self.buckets = Default::default();
    }

    pub fn recorded_state(&self) -> BreakerState {
        if self.share_to_shed() > 0.0 { BreakerState::Shedding } else { BreakerState::Closed }
    }

    pub fn state(&mut self) -> BreakerState {
        self.slide();
        self.recorded_state()
    }

    #[expect(clippy::cast_precision_loss, reason = "a probability")]
    fn share_to_shed(&self) -> f64 {
        let requests: u64 = self.buckets.iter().map(|bucket| bucket.requests).sum();
        let accepts: u64 = self.buckets.iter().map(|bucket| bucket.accepts).sum();
        if requests < u64::from(self.min_calls) {
            return 0.0;
        }
        (requests as f64 - self.multiplier * accepts as f64) / (requests as f64 + 1.0)
    }

    fn slide(&mut self) {
        let now = Moment::now();
        for _ in 0..BUCKETS {
            if now.since(self.bucket_began) < self.bucket_length {
                return;
            }
            self.buckets.rotate_right(1);
            self.buckets[0] = Counts::default();
            self.bucket_began = self.bucket_began.after(self.bucket_length);
        }
        self.bucket_began = now;
    }
}
