//! What the paced attempts between two throttles say of the server's limit.
//!
//! They bound it on both sides. A token bucket's rate is at the lower bound, since it also takes
//! what it has saved up. A window's is near the upper, since it saves nothing during a pause.

use super::climb::Estimate;
use super::round::{Round, Sent};
use super::shut::Shut;
use crate::clock::Moment;

/// Where a span starts: at the last refusal before it.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub at: Moment,
    /// How many of the last round's attempts were sent after that.
    pub in_flight: u32,
    /// The estimate that this span tests.
    pub limit: f64,
    /// `None` if that estimate was only a guess from the first burst.
    pub confidence: Option<f64>,
}

pub(super) struct Span {
    start: Start,
    /// The attempt whose refusal came first.
    refused: Sent,
    /// The place in the round, and the time, of the last attempt to be refused.
    last_refused: (u32, Moment),
    /// The same for the attempt that began to fill the server's last window.
    window_start: (u32, Moment),
    sent: u32,
    refusals: u32,
    /// The attempts over the allowance, and their seconds, in the stretch with the most a second.
    beyond_allowance: (f64, f64),
    is_short_of_allowance: bool,
    is_wary: bool,
}

impl Span {
    pub fn new(start: Start, round: &Round, refused: Sent, allowance: u32) -> Self {
        // Two thirds of the allowance, since the whole reaches back to when the rate was lower.
        let in_window = (allowance.saturating_mul(2).saturating_add(1) / 3).max(1);
        let window_start = round.before(refused).take(in_window as usize).last();
        Self {
            start,
            refused,
            last_refused: (refused.place, refused.began),
            sent: round.sent(),
            refusals: 0,
            window_start: window_start.unwrap_or((refused.place, refused.began)),
            beyond_allowance: beyond_allowance(round, refused, allowance),
            is_short_of_allowance: refused.place < allowance / 5,
            is_wary: false,
        }
    }

    pub fn refused(&mut self, sent: Sent, is_probe: bool) {
        if is_probe {
            // The span now reaches to the probe, and so takes in the whole round.
            self.last_refused.0 = self.sent.saturating_sub(1);
        } else {
            self.refusals = self.refusals.saturating_add(1);
            self.last_refused = self.last_refused.max((sent.place, sent.began));
        }
    }

    /// For a call that cannot afford another wrong guess. If this round's guess was soon refused,
    /// the next is the lower bound.
    pub fn be_wary(&mut self) {
        self.is_wary = self.refused.place < 16;
    }

    /// How many of the round's attempts were sent after the last that was refused.
    pub fn in_flight(&self) -> u32 {
        (self.sent.saturating_sub(1)).saturating_sub(self.last_refused.0)
    }

    /// The seconds from its start to its first refusal.
    pub fn length(&self) -> f64 {
        self.refused.began.since(self.start.at).as_secs_f64()
    }

    fn accepted(&self) -> u32 {
        self.accepted_in_round().saturating_add(self.start.in_flight).max(1)
    }

    fn accepted_in_round(&self) -> u32 {
        self.last_refused.0.saturating_add(1).saturating_sub(self.refusals)
    }

    /// The allowance is spent at each throttle, so all that was accepted between two has come back
    /// in that time.
    fn at_least(&self, shut: Shut) -> f64 {
        (f64::from(self.accepted()) / shut.end_since(self.start.at)).min(self.refused.rate)
    }

    /// The rate of a bucket that the attempts would just have emptied.
    fn bucket_rate(&self, shut: Shut) -> f64 {
        let (count, seconds) = self.beyond_allowance;
        (count / (seconds + shut.after(self.last_refused.1))).min(self.refused.rate)
    }

    /// The rate at which the last window was filled.
    fn at_most(&self, shut: Shut) -> f64 {
        let (place, began) = self.window_start;
        let accepted = self.accepted_in_round().saturating_sub(place).max(1);
        (f64::from(accepted) / shut.end_since(began)).min(self.refused.rate)
    }

    pub fn estimate(&self, shut: Shut, floor: f64) -> Estimate {
        let (low, expected) = (self.at_least(shut), self.start.limit);
        let bucket = self.bucket_rate(shut);
        let high = self.at_most(shut).max(low).max(bucket);
        let limit = if high >= expected {
            // The old estimate held, and the attempts above it may have used up a bucket's savings.
            between(low.max(bucket).max(expected), high, 0.5)
        } else if self.is_short_of_allowance {
            // A window would have taken more, so this may be a bucket that is slow to fill.
            between(low, high, 0.5)
        } else {
            between(low, high, 0.9)
        };
        let limit = if self.is_wary { low } else { limit.max(floor) };
        let (gain, old_evidence) = match self.start.confidence {
            Some(confidence) => ((limit / expected).ln().max(0.0), confidence),
            None => (0.0, 0.0),
        };
        // The old evidence counts for less, and an estimate that has fallen far may be far too low.
        let evidence = Estimate::confidence_in(self.accepted()) + 0.3 * old_evidence;
        let confidence = evidence.min(1.0) * (limit / expected).min(1.0);
        Estimate { limit, proven: low, confidence, gain }
    }
}

/// Looks at each stretch that ends with the last attempt before the refused one.
fn beyond_allowance(round: &Round, refused: Sent, allowance: u32) -> (f64, f64) {
    let Some((_, end)) = round.before(refused).next() else { return (0.0, 1.0) };
    let stretches = round.before(refused).skip(allowance as usize).zip(1_u32..);
    stretches
        .map(|((_, began), count)| (f64::from(count), end.since(began).as_secs_f64()))
        .max_by(|one, other| (one.0 / one.1).total_cmp(&(other.0 / other.1)))
        .unwrap_or((0.0, 1.0))
}

/// The rate that is `share` of the way from `low` to `high`, by ratio.
fn between(low: f64, high: f64, share: f64) -> f64 {
    low * (high / low).powf(share)
}
