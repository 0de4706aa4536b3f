//! The rate at which a throttled client sends. It reads no clock, and takes no lock.
//!
//! Each throttle ends a [`Span`], and cuts the rate to a little under what that span showed the
//! limit to be. Successes raise it again, slowly and then faster, until the next throttle.
//!
//! The constants were tuned together. The `herd` example shows what a change does.

use std::time::Duration;

use super::span::{Span, seconds};
use crate::clock::Moment;

/// The share of the estimated limit that is sent after a cut.
const MARGIN: f64 = 0.94;

/// How many attempts may be in flight over those that the server is known to accept. A wrong
/// estimate then costs about this many refusals.
const AT_RISK: f64 = 16.0;

/// Attempts a second.
const SLOWEST: f64 = 1.0 / 60.0;

/// The longest pause that the server did not ask for, in seconds.
const LONGEST_GUESS: f64 = 8.0;

/// What the rule needs to know of an attempt when its answer comes.
#[derive(Clone, Copy)]
pub(crate) struct Sent {
    pub(super) began: Moment,
    /// How many cuts came before it.
    round: u32,
    is_first_of_round: bool,
    rate: f64,
}

impl Sent {
    pub fn unpaced(began: Moment) -> Self {
        Self { began, round: 0, is_first_of_round: false, rate: f64::INFINITY }
    }

    pub fn is_paced(self) -> bool {
        self.round > 0
    }
}

pub(super) struct Rule {
    /// The span that the last cut ended.
    span: Span,
    /// The first round whose attempts that span counts.
    span_round: u32,
    round: Round,
    /// How long a refusal takes to come back, in seconds.
    latency: f64,
}

/// What has happened since the last cut.
struct Round {
    number: u32,
    sent: u32,
    successes: f64,
    /// The highest rate that those successes have shown to work.
    proven: f64,
    /// Whether nothing says that the server accepts attempts again.
    is_probing: bool,
}

impl Round {
    fn new(number: u32, is_probing: bool) -> Self {
        Self { number, sent: 0, successes: 0.0, proven: 0.0, is_probing }
    }
}

impl Rule {
    /// The rule as it is just before its first throttle, when `count` attempts have been sent
    /// `since` a moment.
    pub fn new(since: Moment, count: u32) -> Self {
        let round = Round { sent: count, ..Round::new(0, false) };
        Self { span: Span::empty(since), span_round: 0, round, latency: 0.0 }
    }

    /// Attempts a second.
    pub fn rate(&self) -> f64 {
        let estimate = MARGIN * self.span.limit(self.latency);
        let known = self.span.sustained().max(self.round.proven);
        (estimate * self.growth(estimate)).min(known + AT_RISK / self.latency).max(SLOWEST)
    }

    /// The time from the last attempt to the next. A probe has time to be refused before another goes.
    pub fn interval(&self) -> Duration {
        let least = if self.round.is_probing { 3.0 * self.latency } else { 0.0 };
        seconds(if self.round.sent == 0 { 0.0 } else { self.rate().recip().max(least) })
    }

    /// What the successes since the cut have multiplied the rate by.
    fn growth(&self, estimate: f64) -> f64 {
        // A throttle idles the client for about a reply and a second. The more calls that costs,
        // the longer the rate stays put before it looks for a higher limit.
        let patience = 200.0 + 35.0 * estimate * (self.latency + 0.6);
        let progress = self.round.successes / patience * self.dither();
        1.0 + self.catching_up(estimate) + 0.03 * progress + progress.powi(3)
    }

    /// Quick growth from an estimate that rests on few attempts, and so may be far too low.
    fn catching_up(&self, estimate: f64) -> f64 {
        let (successes, weight) = (self.round.successes, self.span.evidence().powi(-2));
        if estimate * self.latency > AT_RISK {
            // With so many in flight, to overshoot costs more than is likely to be gained.
            0.0
        } else if self.span.is_first() {
            // All that is known is the size of a burst. Quick refusals make it cheap to try more.
            3.0 * successes * weight / (self.latency + 0.5).powi(2)
        } else {
            // The first success comes after a pause, and shows nothing. To grow on it could have
            // every second attempt refused.
            0.3 * (successes - 1.0).max(0.0) * weight
        }
    }

    /// From 1 to 1.2, by round. Rounds of equal length would refuse the same worker each time, or
    /// keep two processes in step.
    fn dither(&self) -> f64 {
        1.0 + 0.2 * (f64::from(self.round.number.saturating_sub(1)) * 0.618).fract()
    }

    /// `ceiling` is the most that the user allows, in attempts a second.
    pub fn send(&mut self, now: Moment, ceiling: f64) -> Sent {
        let rate = self.rate().min(ceiling);
        let round = &mut self.round;
        round.sent = round.sent.saturating_add(1);
        Sent { began: now, round: round.number, is_first_of_round: round.sent == 1, rate }
    }

    pub fn accepted(&mut self, sent: Sent) {
        let round = &mut self.round;
        if sent.round == round.number {
            // A burst allowance accepts any rate for a moment, so it takes 4 s of successes to show one.
            let shown = sent.rate.min(round.successes / 4.0);
            round.proven = round.proven.max(shown);
            round.successes += 1.0;
        }
        round.is_probing &= sent.round != round.number && sent.began <= self.span.first_refusal;
    }

    /// Whether a throttle of this attempt is news. Those sent before the last cut are not.
    pub fn would_cut(&self, sent: Sent) -> bool {
        sent.round == self.round.number
    }

    /// Gives the moment until which nothing is to be sent, the hint aside.
    pub fn throttled(&mut self, sent: Sent, now: Moment, hint: Option<Duration>) -> Moment {
        if self.would_cut(sent) {
            self.cut(sent, now, hint.is_some());
        }
        if (self.span_round..self.round.number).contains(&sent.round) {
            self.span.refused(sent.began, hint);
        }
        if hint.is_some() && !self.round.is_probing {
            return now;
        }
        let pause = self.span.pause().min(LONGEST_GUESS) * self.dither();
        // The estimate is too high until the refusals in flight have come, so each holds the pause.
        sent.began.after(seconds(pause)).max(now.after(seconds(0.15 * self.latency)))
    }

    fn cut(&mut self, sent: Sent, now: Moment, has_hint: bool) {
        let took = now.since(sent.began).as_secs_f64().max(0.001);
        self.latency = if sent.round == 0 { took } else { f64::midpoint(self.latency, took) };
        // The pause was too short, so the limit that ended the last span is still in force.
        let is_still_shut = sent.is_first_of_round;
        if is_still_shut {
            self.span.add(self.round.sent);
        } else {
            self.span = self.span.next(self.round.sent, sent.began, sent.rate);
            self.span_round = sent.round;
        }
        self.round = Round::new(sent.round.wrapping_add(1), is_still_shut || !has_hint);
    }
}
