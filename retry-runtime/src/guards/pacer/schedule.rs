//! When the next turn is due: by the ceiling, the learnt rate, the pause and the announced quotas.

use std::time::Duration;

use super::attempt::{Refusal, Request, Sent, seconds};
use super::ceiling::Ceiling;
use super::quotas::Quotas;
use super::recent::Recent;
use super::rule::Rule;
use crate::clock::Moment;
use crate::quota::Announcement;

/// How long after the last cut's pause the learnt rate may be forgotten.
const CALM: Duration = Duration::from_secs(120);

/// How late a waiter's turn can be without delaying the next. Timers tick in milliseconds, which
/// would otherwise cost a tenth of 100 calls a second.
pub(super) const TIMER_SLACK: Duration = Duration::from_millis(2);

pub(super) struct Schedule {
    ceiling: Option<Ceiling>,
    /// When the ceiling's bucket is full again.
    full_at: Moment,
    pub rule: Rule,
    pub quotas: Quotas,
    /// How long replies take, smoothed as TCP smooths its round trips (RFC 6298).
    usual_reply: Duration,
    /// Four mean deviations over that.
    margin: Duration,
    last_turn: Moment,
    calm_since: Moment,
}

impl Schedule {
    pub fn new(ceiling: Option<Ceiling>) -> Self {
        Self {
            ceiling,
            full_at: Moment::LONG_AGO,
            rule: Rule::default(),
            quotas: Quotas::default(),
            usual_reply: Duration::ZERO,
            margin: Duration::ZERO,
            last_turn: Moment::LONG_AGO,
            calm_since: Moment::LONG_AGO,
        }
    }

    /// The calls that the bucket lacks stay the same, and come back at the new rate.
    pub fn set_ceiling(&mut self, ceiling: Option<Ceiling>, now: Moment) {
        if let Some((old, new)) = self.ceiling.zip(ceiling).filter(|(old, new)| old != new) {
            let lacking = self.full_at.since(now).as_secs_f64() * old.rate();
            self.full_at = now.after(seconds(lacking / new.rate()));
        }
        self.ceiling = ceiling;
    }

    pub fn is_throttled(&self) -> bool {
        self.rule.rate().is_some()
    }

    /// Whether it has anything to enforce or to keep track of.
    pub fn is_active(&self) -> bool {
        self.ceiling.is_some() || !self.rule.is_idle() || !self.quotas.is_empty()
    }

    pub fn rate(&self) -> Option<f64> {
        self.rule.rate().into_iter().chain(self.ceiling.map(Ceiling::rate)).reduce(f64::min)
    }

    fn paused_until(&self) -> Moment {
        let pause = self.rule.run.as_ref().and_then(|run| run.pause);
        pause.map_or(Moment::LONG_AGO, |pause| pause.until)
    }

    /// The turn of a call with `ahead` to go before it comes no sooner, however the rate grows.
    pub fn earliest(&self, cost: u32, ahead: u64, now: Moment) -> Moment {
        let by_ceiling = self.ceiling.map_or(Moment::LONG_AGO, |ceiling| {
            ceiling.due(self.full_at.max(now).after(ceiling.time_for(ahead)), cost)
        });
        by_ceiling.max(self.paused_until()).max(self.quotas.spent_until(cost))
    }

    pub fn due(&self, request: Request, now: Moment) -> Moment {
        let by_rule = self.last_turn.after(self.rule.interval(request));
        let by_quotas = self.quotas.due(request.cost, self.last_turn, now);
        let by_ceiling = self.ceiling.map_or(by_rule, |it| it.due(self.full_at, request.cost));
        by_rule.max(by_quotas).max(by_ceiling).max(self.paused_until())
    }

    /// The last moment at which a turn leaves time for a slow reply. The margin over a usual reply
    /// takes at most half of the time to spare, or a call could never wait at all.
    pub fn latest(&self, limit: Moment, joined: Moment) -> Moment {
        let reply =
            (self.usual_reply + self.margin).min((self.usual_reply + limit.since(joined)) / 2);
        if limit == Moment::NEVER { limit } else { limit.before(reply) }
    }

    /// The wait that the server has asked for and that is in force, or zero.
    pub fn hint(&self, cost: u32, now: Moment) -> Duration {
        let asked = self.rule.run.as_ref().and_then(|run| run.hint(now));
        asked.unwrap_or_default().max(self.quotas.spent_until(cost).since(now))
    }

    /// Forgets the refusals after a long calm, and says whether they had set a rate.
    pub fn let_go(&mut self, now: Moment) -> bool {
        let was_throttled = self.is_throttled();
        if now.since(self.calm_since.max(self.paused_until())) >= CALM {
            self.rule.forget();
        }
        was_throttled && !self.is_throttled()
    }

    /// Uses the turn that was due at `due`, or for a call that has not waited, now.
    pub fn take(&mut self, request: Request, due: Moment, now: Moment, recent: &Recent) -> Sent {
        let turn = due.max(now.before(TIMER_SLACK));
        if let Some(ceiling) = self.ceiling {
            self.full_at = self.full_at.max(turn).after(ceiling.time_for(request.cost.into()));
        }
        let sent = self.rule.send(request, now, turn.since(self.last_turn), recent);
        self.last_turn = turn;
        self.quotas.sent(sent);
        sent
    }

    pub fn announce(&mut self, quotas: &[Announcement<'_>], now: Moment) {
        // The attempt that brought the first quota took no turn.
        if !self.is_active() {
            self.last_turn = now;
        }
        self.quotas.hear(quotas, now, self.usual_reply + self.margin);
    }

    /// An attempt that ran out of time counts as twice as slow, or too short an estimate would stay.
    pub fn time_reply(&mut self, sent: Sent, now: Moment, is_cut_short: bool) {
        let reply = now.since(sent.began) * if is_cut_short { 2 } else { 1 };
        let usual = if self.usual_reply.is_zero() { reply } else { self.usual_reply };
        self.margin = self.margin * 3 / 4 + usual.abs_diff(reply);
        self.usual_reply = (usual * 7 + reply) / 8;
    }

    pub fn accepted(&mut self, sent: Sent, now: Moment) {
        self.time_reply(sent, now, false);
        self.rule.accepted(sent, now);
        self.quotas.accepted(sent);
    }

    /// Says whether the rate was cut.
    pub fn refused(&mut self, refusal: Refusal, recent: &Recent) -> bool {
        let is_cut = self.rule.refused(refusal, recent);
        if is_cut || !self.is_throttled() {
            self.calm_since = refusal.at.max(self.paused_until());
        }
        is_cut
    }
}
