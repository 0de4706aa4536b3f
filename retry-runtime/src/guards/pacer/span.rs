//! What the attempts between two throttles say of the server's limit.
//!
//! At each throttle the server's allowance is spent. So what it accepted between two of them, over
//! the time between them, is a rate that it can sustain, whether it counts by windows or by tokens.

use std::time::Duration;

use crate::clock::Moment;

/// `Retry-After` is rounded up to this, so the server may have opened this much before it ends.
pub(super) const HINT_PRECISION: Duration = Duration::from_secs(1);

/// In seconds. A longer refusal is a spent quota, and to spread calls over it would stall them all.
const LONGEST_WINDOW: f64 = 60.0;

pub(super) struct Span {
    start: Moment,
    /// The last moment at which the server is known to refuse.
    end: Moment,
    /// When the attempt that ended it was sent.
    pub first_refusal: Moment,
    sent: u32,
    refusals: u32,
    /// The rate at the first refusal, which is infinite if the attempts were not paced.
    refused_rate: f64,
}

impl Span {
    pub fn empty(at: Moment) -> Self {
        Self { start: at, end: at, first_refusal: at, sent: 0, refusals: 0, refused_rate: 0.0 }
    }

    /// The span that follows this one, and ends with the attempt sent at `first_refusal`.
    pub fn next(&self, sent: u32, first_refusal: Moment, refused_rate: f64) -> Self {
        Self { start: self.end, end: first_refusal, first_refusal, sent, refusals: 0, refused_rate }
    }

    pub fn add(&mut self, sent: u32) {
        self.sent = self.sent.saturating_add(sent);
    }

    pub fn refused(&mut self, began: Moment, hint: Option<Duration>) {
        if began >= self.start || !self.is_first() {
            self.refusals = self.refusals.saturating_add(1);
        }
        let shut_for = hint.unwrap_or_default().saturating_sub(HINT_PRECISION);
        self.end = self.end.max(began.after(shut_for));
    }

    /// Whether it began with no throttle, and so with an allowance of unknown size.
    pub fn is_first(&self) -> bool {
        self.refused_rate.is_infinite()
    }

    /// The attempts that have not been refused, and at least one.
    pub fn evidence(&self) -> f64 {
        self.sent.saturating_sub(self.refusals).max(1).into()
    }

    fn length(&self) -> f64 {
        self.first_refusal.since(self.start).as_secs_f64() + self.shut_for()
    }

    /// How long the server is known to have refused.
    fn shut_for(&self) -> f64 {
        self.end.since(self.first_refusal).as_secs_f64().min(LONGEST_WINDOW)
    }

    /// A rate that the limit is known to allow.
    pub fn sustained(&self) -> f64 {
        if self.is_first() { 0.0 } else { (self.evidence() / self.length()).min(self.refused_rate) }
    }

    /// The best guess at the limit, in attempts a second.
    pub fn limit(&self, latency: f64) -> f64 {
        if self.is_first() {
            return self.evidence() / (self.length() + HINT_PRECISION.as_secs_f64());
        }
        // The limit is between the two rates. It is near the higher if the server took many
        // attempts, and then refused few and not for long.
        let excess = 0.85 * f64::from(self.refusals.saturating_sub(1)) / (latency + 0.5);
        let (low, high) = (self.sustained(), self.refused_rate - excess);
        let trust = self.evidence() / (self.evidence() + 15.0) / (1.0 + 0.1 * self.shut_for());
        low * (high / low).max(1.0).powf(trust)
    }

    /// How many seconds to pause for, where the server does not say. It grows while refusals last.
    pub fn pause(&self) -> f64 {
        let least = if self.is_first() {
            1.0
        } else {
            (self.refused_rate.recip() + 0.6).max(0.015 * self.length())
        };
        least.max(0.6 * self.shut_for())
    }
}

pub(super) fn seconds(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
}
