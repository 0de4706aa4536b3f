//! The rate at which a throttled client sends. It reads no clock, and takes no lock.
//!
//! Each throttle ends a round. The attempts so far give an estimate of the limit, the rate is cut to
//! a little under that, and successes raise it again until the next throttle.
//!
//! The numbers in its parts were fitted together, by simulation. The `herd` example shows what a
//! change does.

use std::time::Duration;

use super::burst::{Burst, Count};
use super::climb::Climb;
use super::floor::Floor;
use super::round::{Round, Sent};
use super::server::Server;
use super::shut::{LONGEST_GUESS, MANY_FAILURES, Shut, Throttle};
use super::span::{Span, Start};
use crate::clock::Moment;

/// What the estimate rests on.
enum Evidence {
    Burst(Burst),
    Span(Span),
}

pub(super) struct Rule {
    evidence: Evidence,
    /// The round of those attempts. Each since, but for the current one, ended with its first.
    evidence_round: u32,
    shut: Shut,
    server: Server,
    floor: Floor,
    round: Round,
    climb: Climb,
}

impl Rule {
    /// The rule as it is just before it hears of its first throttle, which met `refused`.
    pub fn new(counts: impl Iterator<Item = Count>, refused: Sent) -> Self {
        let burst = Burst::new(counts, refused.began);
        let (shut, server) = (Shut::at(refused.began), Server::default());
        Self {
            climb: Climb::new(burst.estimate(shut).0, server, 1.0),
            evidence: Evidence::Burst(burst),
            evidence_round: 0,
            shut,
            server,
            floor: Floor::default(),
            round: Round::new(0, false),
        }
    }

    /// Attempts a second.
    pub fn rate(&self) -> f64 {
        self.climb.rate(self.round.successes)
    }

    /// The time from the last attempt to the next. A probe has time to be refused before another goes.
    pub fn interval(&self) -> Duration {
        let even = self.rate().recip();
        seconds(match (self.round.is_probing, self.round.sent()) {
            (false, _) => even,
            (true, 0) => even.min(LONGEST_GUESS),
            (true, _) => even.max(2.0 * self.server.latency),
        })
    }

    /// How long the server has refused everything, if that is a long time.
    pub fn outage(&self) -> Option<Duration> {
        self.shut.outage().filter(|_| self.round.is_probing)
    }

    /// `ceiling` is the most that the user allows, in attempts a second.
    pub fn send(&mut self, now: Moment, ceiling: f64) -> Sent {
        self.round.send(now, self.rate().min(ceiling))
    }

    pub fn accepted(&mut self, sent: Sent) {
        let is_of_round = self.would_cut(sent);
        self.round.successes = self.round.successes.saturating_add(is_of_round.into());
        self.round.is_probing &= !is_of_round && sent.began <= self.shut.until;
    }

    /// Whether a throttle of this attempt is news. Those sent before the last cut are not.
    pub fn would_cut(&self, sent: Sent) -> bool {
        sent.round == self.round.number
    }

    /// Gives the moment until which nothing is to be sent, the hint aside.
    pub fn throttled(&mut self, sent: Sent, now: Moment, throttle: Throttle) -> Moment {
        let hint = throttle.hint;
        if self.would_cut(sent) {
            self.cut(sent, now, hint);
        }
        if (self.evidence_round..self.round.number).contains(&sent.round) {
            self.count_refusal(sent, throttle);
        }
        if hint.is_some() && !self.round.is_probing {
            return now;
        }
        // A long span may have been one window, which a short pause would not outlast.
        let least = match &self.evidence {
            Evidence::Burst(_) => 1.0,
            Evidence::Span(span) => 0.015 * span.length(),
        };
        let pause = self.shut.pause(least, throttle) * self.round.dither();
        // The estimate is too high until the refusals in flight have come, so each holds the pause.
        sent.began.after(seconds(pause)).max(now.after(seconds(self.server.latency / 4.0)))
    }

    fn cut(&mut self, sent: Sent, now: Moment, hint: Option<Duration>) {
        self.server.throttled(sent, now, hint);
        // The pause was too short, so the limit that ended the last round is still in force.
        let is_still_shut = sent.is_paced() && sent.place == 0;
        if sent.is_paced() && !is_still_shut {
            self.evidence = Evidence::Span(self.span_ended_by(sent));
            (self.evidence_round, self.shut) = (sent.round, Shut::at(sent.began));
        }
        self.round = Round::new(sent.round.saturating_add(1), is_still_shut || hint.is_none());
    }

    fn span_ended_by(&mut self, refused: Sent) -> Span {
        let last = match &self.evidence {
            Evidence::Burst(_) => None,
            Evidence::Span(span) => Some(span),
        };
        let estimate = &self.climb.estimate;
        self.floor.cut(estimate.proven, self.round.successes, refused.rate);
        let start = Start {
            at: self.shut.until,
            in_flight: last.map_or(0, Span::in_flight),
            limit: estimate.limit,
            confidence: last.map(|_| estimate.confidence),
        };
        Span::new(start, &self.round, refused, self.server.allowance)
    }

    fn count_refusal(&mut self, sent: Sent, throttle: Throttle) {
        self.shut.refused(sent.began, throttle.hint.filter(|_| !self.server.has_flat_hints));
        let is_probe = sent.round != self.evidence_round;
        let estimate = match &mut self.evidence {
            Evidence::Burst(burst) => {
                burst.refused(sent.began, is_probe);
                let (estimate, allowance) = burst.estimate(self.shut);
                self.server.allowance = allowance;
                estimate
            }
            Evidence::Span(span) => {
                span.refused(sent, is_probe);
                if throttle.failures >= MANY_FAILURES {
                    span.be_wary();
                }
                span.estimate(self.shut, self.floor.rate)
            }
        };
        self.climb = Climb::new(estimate, self.server, self.round.dither());
    }
}

pub(super) fn seconds(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
}
