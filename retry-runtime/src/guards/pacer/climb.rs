//! How the rate rises with the successes after a cut: slowly up to the estimate of the limit, and
//! then steeply, in case the limit is higher.

use super::server::Server;

/// The share of the estimate that is sent after a cut.
pub(super) const MARGIN: f64 = 0.91;

/// Attempts a second.
const SLOWEST: f64 = 1.0 / 60.0;

pub(super) struct Estimate {
    /// The best guess at the limit, in attempts a second.
    pub limit: f64,
    /// A rate that the limit is known to allow.
    pub proven: f64,
    /// From 0 to 1.
    pub confidence: f64,
    /// The logarithm of its ratio to the last estimate, if it has risen.
    pub gain: f64,
}

impl Estimate {
    /// For an estimate that rests on so many accepted attempts.
    pub fn confidence_in(accepted: u32) -> f64 {
        (f64::from(accepted) / 45.0).min(1.0)
    }
}

pub(super) struct Climb {
    pub estimate: Estimate,
    latency: f64,
    /// The successes before the steep part.
    patience: f64,
    /// The successes after that which about double the rate.
    stride: f64,
}

impl Climb {
    pub fn new(estimate: Estimate, server: Server, dither: f64) -> Self {
        let Estimate { limit, confidence, gain, .. } = estimate;
        let in_flight = limit * server.latency;
        // To look for a higher limit ends in a throttle, so the more calls that costs, the
        // longer it is put off, within bounds.
        let cost = 2.5 * in_flight + limit * server.penalty;
        let usual =
            145.0 + (145.0 * (cost / 28.0).powf(1.8)).min(60.0 * limit * server.penalty.max(1.0));
        // An estimate that has risen may rise again. This is how a second process wins its share.
        let patience = usual * confidence * dither / (1.0 + 7.0 * gain);
        // A refusal is an allowance and a reply late, and the rate must not run far in that time.
        let careful = 120.0 + 1.5 * f64::from(server.allowance) + 28.0 * in_flight;
        let stride = careful * confidence + 4.4 * in_flight;
        Self { estimate, latency: server.latency, patience, stride }
    }

    /// Attempts a second.
    pub fn rate(&self, successes: u32) -> f64 {
        let Estimate { limit, proven, confidence, .. } = self.estimate;
        let successes = f64::from(successes);
        // Half of the margin is won back soon, however long the steep part is put off.
        let progress = |until: f64| (successes / until).min(1.0);
        let slow = 0.05 * (progress(self.patience.min(150.0)) + progress(self.patience));
        let strides = (successes - self.patience).max(0.0) / self.stride;
        let steep = strides * (1.0 + 0.35 * confidence * strides);
        (limit * (MARGIN + slow + steep)).min(proven + self.most_at_risk(successes)).max(SLOWEST)
    }

    /// The most that is sent over the proven rate. If the estimate is wrong, all of that is refused
    /// until the first refusal is back, so it starts at 20 attempts in flight. An allowance of
    /// hundreds is seldom for one second, so it also starts at no more than 100 a second.
    fn most_at_risk(&self, successes: f64) -> f64 {
        ((20.0 + 4.0 * successes) / self.latency).min(f64::max(100.0, successes))
    }
}
