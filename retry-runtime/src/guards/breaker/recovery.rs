//! How the adaptive rule notices that a service is well again.
//!
//! Its window remembers an outage for a long time, and sends few calls meanwhile. So the calls that
//! are sent are also judged by themselves, in short steps. Healthy steps let more and more through,
//! and enough of them end the outage. They leave the window alone until then, so that a lucky step
//! costs an overloaded server one step of extra load, and not a window of it.

use std::time::Duration;

use super::adaptive::Counts;
use crate::clock::Moment;

/// A step lasts until it has an outcome, and at least this long.
const STEP: Duration = Duration::from_secs(1);
const STEPS_TO_RECOVER: u32 = 10;
/// Among few calls, one or two failures are a large share and prove nothing.
const PARDONED_FAILURES: f64 = 2.0;
/// A multiplier of 1 tolerates no failure at all, which no real service achieves.
const LEAST_HEALTHY_SHARE: f64 = 0.05;

pub(super) struct Recovery {
    /// The largest share of failures among healthy calls.
    healthy_share: f64,
    step_began: Moment,
    /// The calls that ended in this step.
    step: Counts,
    refused_in_step: u64,
    healthy_steps: u32,
    /// The calls that ended since the first of the healthy steps, or once well, since the last.
    trial: Counts,
    least_share_to_send: f64,
}

#[expect(clippy::cast_precision_loss, reason = "shares")]
impl Recovery {
    pub fn new(multiplier: f64, now: Moment) -> Self {
        Self {
            // An overloaded server settles at the whole of the share that the multiplier tolerates.
            healthy_share: ((1.0 - 1.0 / multiplier) / 2.0).max(LEAST_HEALTHY_SHARE),
            step_began: now,
            step: Counts::default(),
            refused_in_step: 0,
            healthy_steps: 0,
            trial: Counts::default(),
            least_share_to_send: 0.0,
        }
    }

    pub fn is_well(&self) -> bool {
        self.healthy_steps >= STEPS_TO_RECOVER
    }

    pub fn least_share_to_send(&self) -> f64 {
        self.least_share_to_send
    }

    pub fn count_refusal(&mut self) {
        self.refused_in_step += 1;
    }

    pub fn count_outcome(&mut self, is_accepted: bool) {
        self.step.add(is_accepted);
        self.trial.add(is_accepted);
        if self.excess_failures(self.trial) > PARDONED_FAILURES {
            self.healthy_steps = 0;
            self.least_share_to_send = 0.0;
        }
    }

    /// Ends the step if it is over, and says whether it showed the service to be well.
    pub fn advance(&mut self, now: Moment) -> bool {
        if self.step.requests == 0 || now.since(self.step_began) < STEP {
            return false;
        }
        self.step_began = now;
        let step = std::mem::take(&mut self.step);
        let offered = step.requests + std::mem::take(&mut self.refused_in_step);
        let is_healthy = self.excess_failures(step) <= 0.0;
        if is_healthy {
            if self.healthy_steps == 0 || self.is_well() {
                self.trial = step;
            }
            self.healthy_steps = STEPS_TO_RECOVER.min(self.healthy_steps + 1);
        }
        if self.healthy_steps > 0 {
            // Twice what was accepted, then three times, and so on: gentle while it may be luck.
            let to_send = step.accepts as f64 * f64::from(self.healthy_steps + 1);
            self.least_share_to_send = to_send / offered as f64;
        }
        is_healthy && self.is_well()
    }

    fn excess_failures(&self, calls: Counts) -> f64 {
        (calls.requests - calls.accepts) as f64 - self.healthy_share * calls.requests as f64
    }
}
