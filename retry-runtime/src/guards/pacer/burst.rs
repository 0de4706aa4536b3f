//! What the attempts before the first throttle say of the server's limit.
//!
//! They show the size of its allowance, but only the time for which it then refuses shows how
//! quickly that returns. Where that is short, the guess is an allowance for each second.

use std::vec::Vec;

use super::climb::Estimate;
use super::shut::Shut;
use crate::clock::Moment;

/// The attempts since some moment that have not been refused.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct Count {
    pub since: Moment,
    pub accepted: u32,
}

pub(super) struct Burst {
    /// Of several lengths, since the server's window is unknown, and a count that reaches back past
    /// the start of the burst understates it.
    counts: Vec<Count>,
    /// From soon after the first refused attempt. These may have met a new allowance.
    later: Option<Count>,
    /// Whether a probe has been refused too, so that the time counted covers the later ones.
    was_probed: bool,
}

impl Burst {
    pub fn new(counts: impl Iterator<Item = Count>, first_refused: Moment) -> Self {
        let (counts, later): (Vec<_>, Vec<_>) = counts.partition(|it| it.since <= first_refused);
        Self { counts, later: later.into_iter().min(), was_probed: false }
    }

    pub fn refused(&mut self, began: Moment, is_probe: bool) {
        self.was_probed |= is_probe;
        let counts = self.counts.iter_mut().chain(&mut self.later);
        for count in counts.filter(|count| !is_probe && count.since <= began) {
            count.accepted = count.accepted.saturating_sub(1);
        }
    }

    /// Also gives how many attempts the server takes at once.
    pub fn estimate(&self, shut: Shut) -> (Estimate, u32) {
        let later = self.later.map_or(0, |later| later.accepted);
        let rates = self.counts.iter().map(|count| {
            let allowance = count.accepted.saturating_sub(later).max(1);
            let accepted = if self.was_probed { count.accepted.max(1) } else { allowance };
            // The server opens somewhere in the second after it is last known to refuse.
            (f64::from(accepted) / (shut.end_since(count.since) + 0.45).max(1.0), allowance)
        });
        let (limit, allowance) =
            rates.max_by(|one, other| one.0.total_cmp(&other.0)).unwrap_or((1.0, 1));
        // A small allowance is often a bucket's, and says little of the rate.
        let confidence = Estimate::confidence_in(allowance).powi(3);
        (Estimate { limit, proven: 0.0, confidence, gain: 0.0 }, allowance)
    }
}
