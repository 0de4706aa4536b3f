//! Client-side throttling, which sheds a share of calls as fewer are accepted.

use std::time::Duration;

use super::circuit::Pass;
use super::recovery::Recovery;
use super::{BreakerState, Health};
use crate::backoff::random::Jitter;
use crate::clock::Moment;

/// The window slides by one of these at a time.
const BUCKETS: u32 = 20;
/// However much is shed, a call is sent this often, or a recovery would go unseen.
const LONGEST_SILENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub requests: u64,
    pub accepts: u64,
}

impl Counts {
    pub fn add(&mut self, is_accepted: bool) {
        self.requests += 1;
        self.accepts += u64::from(is_accepted);
    }
}

pub(super) struct Throttle {
    pub epoch: u32,
    multiplier: f64,
    min_calls: u32,
    bucket_length: Duration,
    /// The current bucket first.
    buckets: [Counts; BUCKETS as usize],
    bucket_began: Moment,
    /// When a call was last admitted or ended.
    last_contact: Moment,
    recovery: Recovery,
    jitter: Jitter,
}

impl Throttle {
    pub fn new(multiplier: f64, window: Duration, min_calls: u32) -> Self {
        let now = Moment::now();
        Self {
            epoch: 0,
            multiplier,
            min_calls,
            bucket_length: (window / BUCKETS).max(Duration::from_nanos(1)),
            buckets: Default::default(),
            bucket_began: now,
            last_contact: now,
            recovery: Recovery::new(multiplier, now),
            jitter: Jitter::UNSEEDED,
        }
    }

    pub fn admit(&mut self) -> Option<Pass> {
        let now = self.catch_up();
        let share = self.share_to_shed().min(1.0 - self.recovery.least_share_to_send());
        let is_overdue = now.since(self.last_contact) >= LONGEST_SILENCE;
        if share > 0.0 && !is_overdue && self.jitter.draw() < share {
            self.buckets[0].add(false);
            self.recovery.count_refusal();
            return None;
        }
        self.last_contact = now;
        Some(Pass { epoch: self.epoch, probe: None })
    }

    /// A request is counted when it ends, or a burst of calls in flight would look like failures.
    pub fn settle(&mut self, pass: Pass, health: Option<Health>) {
        if pass.epoch == self.epoch && health.is_some() {
            self.last_contact = self.catch_up();
            let is_accepted = health == Some(Health::Answering);
            self.buckets[0].add(is_accepted);
            self.recovery.count_outcome(is_accepted);
        }
    }

    pub fn reset(&mut self) {
        self.epoch = self.epoch.wrapping_add(1);
        self.buckets = Default::default();
        self.recovery = Recovery::new(self.multiplier, Moment::now());
    }

    pub fn recorded_state(&self) -> BreakerState {
        if self.share_to_shed() > 0.0 { BreakerState::Shedding } else { BreakerState::Closed }
    }

    pub fn state(&mut self) -> BreakerState {
        self.catch_up();
        self.recorded_state()
    }

    #[expect(clippy::cast_precision_loss, reason = "a probability")]
    fn share_to_shed(&self) -> f64 {
        if self.recovery.is_well() {
            return 0.0;
        }
        let requests: u64 = self.buckets.iter().map(|bucket| bucket.requests).sum();
        let accepts: u64 = self.buckets.iter().map(|bucket| bucket.accepts).sum();
        if requests < u64::from(self.min_calls) {
            return 0.0;
        }
        (requests as f64 - self.multiplier * accepts as f64) / (requests as f64 + 1.0)
    }

    /// Brings the counts up to the present, which it returns.
    fn catch_up(&mut self) -> Moment {
        let now = Moment::now();
        self.slide(now);
        if self.recovery.advance(now) {
            // The outage is over, and must not count towards the next.
            for bucket in &mut self.buckets {
                bucket.requests = bucket.accepts;
            }
        }
        now
    }

    fn slide(&mut self, now: Moment) {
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
