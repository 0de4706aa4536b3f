//! What the throttles have shown of the server, apart from its rate.

use std::time::Duration;

use super::round::Sent;
use super::shut::HINT_PRECISION;
use crate::clock::Moment;

#[derive(Clone, Copy, Default)]
pub(super) struct Server {
    /// How long a refusal takes to come back, in seconds.
    pub latency: f64,
    /// The seconds for which its hint holds the calls back, over what the limit itself would.
    pub penalty: f64,
    /// How many attempts it takes at once.
    pub allowance: u32,
    /// Whether it names its whole window in each hint, however soon it opens.
    pub has_flat_hints: bool,
    longest_hint: Option<Duration>,
}

impl Server {
    pub fn throttled(&mut self, sent: Sent, now: Moment, hint: Option<Duration>) {
        let took = now.since(sent.began).as_secs_f64().max(0.001);
        self.latency = if sent.is_paced() { f64::midpoint(self.latency, took) } else { took };
        // After a run of evenly spaced attempts, a true hint would be shorter than after a burst.
        self.has_flat_hints = sent.place >= 16 && hint == self.longest_hint;
        self.longest_hint = self.longest_hint.max(hint);
        let penalty = if self.has_flat_hints { hint } else { hint.min(Some(HINT_PRECISION)) };
        self.penalty = penalty.unwrap_or_default().as_secs_f64();
    }
}
