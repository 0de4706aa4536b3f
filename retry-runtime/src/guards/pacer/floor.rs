//! A floor under the estimate, for throttles that slowing down does not stop.
//!
//! An overloaded server may refuse a few in every hundred attempts whatever their rate, and so may
//! one whose limit is shared. A cut for each would stall the job. The sign is a stray: a throttle
//! at a rate that has lately been shown to work.

use super::climb::MARGIN;

/// So many successes in a row show that the last cut did help.
const CALM_ROUND: u32 = 120;

/// The cuts for which a stray puts the floor in force. It then lapses, in case the limit has fallen.
const HOLDS_FOR: u32 = 12;

/// The rates are attempts a second, and all of it is since the last calm round.
#[derive(Default)]
pub(super) struct Floor {
    /// Zero while it is not in force.
    pub rate: f64,
    highest_proven: f64,
    /// The same, but it fades with each cut.
    lately_proven: f64,
    cuts_left: u32,
    /// Whether the last round was calm. What it proved may be of a limit that fell as it ended.
    was_calm: bool,
}

impl Floor {
    /// Takes in a round that began with a `proven` rate, had `successes`, and ended at `refused_rate`.
    pub fn cut(&mut self, proven: f64, successes: u32, refused_rate: f64) {
        if successes > CALM_ROUND {
            *self = Self { was_calm: true, ..Self::default() };
        } else if !std::mem::take(&mut self.was_calm) {
            self.highest_proven = self.highest_proven.max(proven);
            self.lately_proven = proven.max(0.95 * self.lately_proven);
            let is_stray = refused_rate <= self.lately_proven;
            self.cuts_left = if is_stray { HOLDS_FOR } else { self.cuts_left.saturating_sub(1) };
            // Half leaves room for a second process. It spares a cut, and never raises the rate.
            let floor = f64::min(self.highest_proven / 2.0, refused_rate / MARGIN);
            self.rate = if self.cuts_left > 0 { floor } else { 0.0 };
        }
    }
}
