//! The rate that is learnt from refusals. It reads no clock, and takes no lock.
//!
//! A server that refuses only a stray attempt is not limiting their rate, so that changes nothing.
//! When it refuses more, the rate is cut to what it has been accepting: attempts over time, pauses
//! included. That starts a round. Each success then raises the rate, gently for about as long as the
//! last round and then steeply, until the next cut. So a steady limit is seldom touched, and one that
//! has been lifted is soon left behind.

use std::mem::take;
use std::time::Duration;

use super::attempt::{Refusal, Request, Sent, Tally, seconds};
use super::pause::{LONGEST_WINDOW, PRECISION, RUN, Run};
use super::recent::Recent;
use crate::clock::Moment;

/// Each success makes up for this much of a refusal. It is twice the 3% that a service must bear.
const STRAY_SHARE: f64 = 1.0 / 16.0;
/// The refusals beyond that which start the pacing, where a false alarm costs most, and end a round.
const EXCESS_TO_START: f64 = 8.0;
const EXCESS_TO_CUT: f64 = 2.0;
/// A call that has failed so often may be one that is always refused, or is running out of attempts.
const REPEATED: u32 = 2;
/// The intervals that it takes for a server to have room again, if the rate is nearly right.
const AMPLE_ROOM: f64 = 4.0;
/// A gap of more intervals than this is a lack of calls, which says nothing of the server.
const IDLE_GAP: f64 = 2.0;
/// The weight of earlier rounds, halved at each cut, so that a changed limit is followed.
const MEMORY: f64 = 0.5;
/// A round whose rate grew more than this began too low, so the cut is by this and not to its mean.
const OVERSHOOT: f64 = 1.5;
/// The rate grows e-fold over so many rounds like the last. That is 28% by the end of one.
const ROUNDS_TO_GROW: f64 = 2.0;
/// And over this many attempts at least, so that a round's refusals are a small share of it.
const ATTEMPTS_TO_GROW: f64 = 128.0;
/// But a low rate must not last: not over this many seconds, or times the attempts that it rests on.
const SECONDS_TO_GROW: f64 = 120.0;
const TRUST: f64 = 8.0;
/// It grows at most e-fold in a second, or in this many replies, so that refusals can catch up.
const REPLIES_TO_GROW: f64 = 2.0;
/// Calls that ran freely for this many replies, and for two seconds, were no burst.
const STEADY_REPLIES: f64 = 10.0;

#[derive(Default)]
pub(super) struct Rule {
    pub run: Option<Run>,
    /// Whether the server has been seen to refuse some calls while it accepts others.
    is_selective: bool,
    excess: f64,
    /// The rate before the first cut, if that was steady and not a burst. Otherwise 0.
    usual_rate: f64,
    cuts: u32,
    round: Option<Round>,
}

#[derive(Clone, Copy, Default)]
struct Round {
    /// Earlier rounds, and this one. An attempt counts as accepted until it is refused.
    past: Tally,
    own: Tally,
    /// The seconds of the present pause, which join the past unless it is disproved.
    shut_for: f64,
    /// The cost of the attempt that ended the last round.
    unit: f64,
    successes: u32,
    is_idle: bool,
    /// Whether the last round grew by over [`OVERSHOOT`].
    has_overshot: bool,
    /// The cost of the successes that have raised the rate, and the cost that raises it e-fold.
    earned: f64,
    scale: f64,
    growth: f64,
}

impl Round {
    fn measured(&self) -> f64 {
        self.past.accepted.max(self.unit) / (self.past.seconds + self.shut_for).max(1e-9)
    }

    fn rate(&self) -> f64 {
        self.measured() * (1.0 + self.growth)
    }
}

impl Rule {
    pub fn rate(&self) -> Option<f64> {
        self.round.as_ref().map(Round::rate)
    }

    pub fn is_idle(&self) -> bool {
        self.round.is_none() && self.run.is_none() && self.excess == 0.0
    }

    pub fn forget(&mut self) {
        *self = Self { is_selective: self.is_selective, ..Self::default() };
    }

    /// The time that must pass before this attempt.
    pub fn interval(&self, request: Request) -> Duration {
        seconds(self.rate().map_or(0.0, |rate| room(request) * f64::from(request.cost) / rate))
    }

    /// Whether a call is to stand aside, and leave it to others to try a new rate or a shut server.
    pub fn spares(&self, request: Request, now: Moment, are_others_waiting: bool) -> bool {
        let is_untried = self.round.is_some_and(|round| round.successes < RUN);
        (is_untried && are_others_waiting && room(request) >= AMPLE_ROOM)
            || (!self.is_selective && self.run.as_ref().is_some_and(|run| run.spares(request, now)))
    }

    /// `gap` is the time since the last attempt.
    pub fn send(&mut self, request: Request, now: Moment, gap: Duration, recent: &Recent) -> Sent {
        self.run.iter_mut().for_each(|run| run.sent(now));
        let Some(round) = &mut self.round else { return recent.count(request.cost, now) };
        let longest = IDLE_GAP * f64::from(request.cost) / round.rate();
        round.is_idle = gap.as_secs_f64() >= longest * room(request);
        round.own.accepted += f64::from(request.cost);
        round.own.seconds += gap.as_secs_f64().min(longest);
        Sent { began: now, cost: request.cost, cuts: self.cuts, rate: round.rate() }
    }

    pub fn accepted(&mut self, sent: Sent, now: Moment) {
        self.excess = (self.excess - STRAY_SHARE).max(0.0);
        if let Some(run) = self.run.take_if(|run| run.accepted(sent)) {
            let is_disproved = run.is_disproved_by(sent);
            if is_disproved && !self.is_selective && self.cuts == 1 {
                self.forget();
            }
            self.is_selective |= is_disproved;
            if let Some(round) = &mut self.round {
                let (before, pause) = (round.past.seconds, take(&mut round.shut_for));
                round.past.seconds += if is_disproved { 0.0 } else { pause };
                // A pause that no overshoot explains may be an outage, so growth takes no longer for it.
                if !round.has_overshot {
                    round.scale *= before / round.past.seconds;
                }
            }
        }
        let Some(round) = self.round.as_mut().filter(|_| sent.cuts == self.cuts) else { return };
        round.successes = round.successes.saturating_add(1);
        if !round.is_idle {
            let time = (REPLIES_TO_GROW * now.since(sent.began).as_secs_f64()).max(1.0);
            let fastest = round.growth + f64::from(sent.cost) / (time * round.measured());
            round.earned += f64::from(sent.cost);
            let scale = round.scale.max(ROUNDS_TO_GROW * round.unit);
            round.growth = (round.earned / scale).powi(2).exp_m1().min(fastest);
        }
    }

    /// Says whether the rate was cut.
    pub fn refused(&mut self, refusal: Refusal, recent: &Recent) -> bool {
        let (sent, is_repeat) = (refusal.sent, refusal.failures > REPEATED);
        let (cost, is_of_round) = (f64::from(sent.cost), sent.cuts == self.cuts);
        if is_repeat && self.is_selective && self.round.is_none() {
            return false;
        }
        let least = if sent.cuts == 0 { PRECISION } else { seconds(cost / sent.rate * AMPLE_ROOM) };
        let run = self.run.get_or_insert(Run::new(sent.began));
        run.add(refusal, least, !self.is_selective);
        let shut_for = run.shut_for();
        match &mut self.round {
            _ if !refusal.is_throttled => return false,
            None => recent.uncount(sent.cost),
            Some(round) if is_of_round => round.own.accepted -= cost,
            Some(round) if sent.cuts == self.cuts - 1 => round.past.accepted -= cost,
            Some(_) => {}
        }
        self.excess += f64::from(is_of_round && !is_repeat);
        let tolerated = if self.round.is_some() { EXCESS_TO_CUT } else { EXCESS_TO_START };
        // Until a round has had a success, a refusal shows only that the last one's limit still holds.
        let is_news = is_of_round && self.round.is_none_or(|round| round.successes > 0);
        let is_cut = is_news && (shut_for.is_some() || self.excess > tolerated);
        if is_cut {
            self.cut(sent, refusal.at.since(sent.began), recent);
        }
        if let Some((round, shut_for)) = self.round.as_mut().zip(shut_for) {
            // A first pause may be an outage, so it takes the rate no lower than about one a second.
            let longest = if self.cuts == 1 { round.past.accepted / round.unit } else { f64::MAX };
            round.shut_for = shut_for.min(LONGEST_WINDOW).as_secs_f64().min(longest.max(0.0));
        }
        is_cut
    }

    fn cut(&mut self, refused: Sent, reply: Duration, recent: &Recent) {
        let unit = f64::from(refused.cost.max(1));
        let has_overshot = self.round.is_some_and(|it| refused.rate > OVERSHOOT * it.measured());
        let (past, scale) = if let Some(Round { past, own, .. }) = self.round {
            // The attempts before the first cut may hold a burst that the server allows only once.
            let kept = if self.cuts == 1 { 0.0 } else { MEMORY };
            let accepted = unit.max(kept * past.accepted + own.accepted);
            let mut seconds = kept * past.seconds + own.seconds;
            if has_overshot {
                seconds = seconds.min(OVERSHOOT * accepted / refused.rate);
            }
            // Far under the usual rate, as in a spell of throttles, it takes no longer than at that.
            let time = ATTEMPTS_TO_GROW * unit / self.usual_rate.max(accepted / seconds);
            let least = accepted * (time.min(SECONDS_TO_GROW) / seconds).min(TRUST);
            (Tally { accepted, seconds }, least.max(ROUNDS_TO_GROW * own.accepted))
        } else {
            // A burst is taken for the allowance of the shortest usual window, a second.
            let Tally { accepted, seconds } = recent.until(refused.began);
            let is_steady = seconds > (STEADY_REPLIES * reply.as_secs_f64()).max(2.0);
            self.usual_rate = if is_steady { accepted / seconds } else { 0.0 };
            (Tally { accepted, seconds: seconds.max(1.0) }, 0.0)
        };
        (self.excess, self.cuts) = (0.0, self.cuts.saturating_add(1));
        self.round = Some(Round { past, unit, has_overshot, scale, ..Round::default() });
    }
}

/// The intervals that an attempt leaves before it: 2 for a third, 4 for a later one, and twice that
/// if it is also the last.
fn room(request: Request) -> f64 {
    let steps = request.failures.min(REPEATED + 1) + u32::from(request.is_last);
    if request.failures < REPEATED { 1.0 } else { f64::from(1 << (steps - 1)) }
}
