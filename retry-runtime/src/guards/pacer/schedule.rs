//! When the next turn is due: by the ceiling, the learned rate and the server's hints.

use std::time::Duration;

use super::recent::Recent;
use super::round::Sent;
use super::rule::Rule;
use super::shut::Throttle;
use crate::clock::Moment;

/// How long after the last throttle's pause the learned rate may be forgotten.
const CALM: Duration = Duration::from_secs(120);

/// A server's mistake, such as a Unix time in `Retry-After`, must not stop the calls for good.
const LONGEST_PAUSE: Duration = Duration::from_secs(24 * 3600);

/// How late a waiter's turn can be without delaying the next. Timers tick in milliseconds, which
/// would otherwise cost a tenth of 100 calls a second.
const TIMER_SLACK: Duration = Duration::from_millis(2);

/// What a failed attempt tells the pacer.
#[derive(Clone, Copy)]
pub(crate) struct Answer {
    pub is_throttled: bool,
    pub hint: Option<Duration>,
    /// How many attempts in a row the call has failed.
    pub failures: u32,
    /// Whether the call's events are all at DEBUG.
    pub is_quiet: bool,
}

pub(super) struct Schedule {
    /// The ceiling's interval, or zero.
    spacing: Duration,
    rule: Option<Rule>,
    last_turn: Option<Moment>,
    paused_until: Moment,
    /// The hint that set the pause, or zero.
    hint: Duration,
    calm_since: Moment,
}

impl Schedule {
    pub fn new(spacing: Duration) -> Self {
        let past = Moment::LONG_AGO;
        let hint = Duration::ZERO;
        Self { spacing, rule: None, last_turn: None, paused_until: past, hint, calm_since: past }
    }

    pub fn is_throttled(&self) -> bool {
        self.rule.is_some()
    }

    /// Whether an attempt could ever have to wait, with no more news from the server.
    pub fn holds_back(&self, now: Moment) -> bool {
        self.is_throttled() || !self.spacing.is_zero() || now < self.paused_until
    }

    pub fn rate(&self) -> Option<f64> {
        let learned = self.rule.as_ref().map_or(f64::INFINITY, Rule::rate);
        Some(learned.min(self.spacing.as_secs_f64().recip())).filter(|rate| rate.is_finite())
    }

    /// No turn comes before this, however the rate grows.
    pub fn earliest(&self) -> Moment {
        self.paused_until.max(self.after_last_turn(self.spacing))
    }

    pub fn due(&self) -> Moment {
        let interval = self.rule.as_ref().map_or(Duration::ZERO, Rule::interval);
        self.earliest().max(self.after_last_turn(interval))
    }

    fn after_last_turn(&self, interval: Duration) -> Moment {
        self.last_turn.map_or(Moment::LONG_AGO, |last| last.after(interval))
    }

    /// The hint that is in force, or zero. A server that has refused everything for a long time, as
    /// for an unpaid bill, is taken to ask for as long again.
    pub fn hint(&self, now: Moment) -> Duration {
        let outage = self.rule.as_ref().and_then(Rule::outage).unwrap_or_default();
        if now < self.paused_until { self.hint.max(outage) } else { Duration::ZERO }
    }

    /// Forgets the rate after a long calm, and says whether it did.
    pub fn let_go(&mut self, now: Moment) -> bool {
        self.rule.take_if(|_| now.since(self.calm_since) >= CALM).is_some()
    }

    /// Uses the turn that is due.
    pub fn take_turn(&mut self, now: Moment, has_waited: bool, recent: &Recent) -> Sent {
        self.last_turn =
            Some(if has_waited { self.due().max(now.before(TIMER_SLACK)) } else { now });
        match &mut self.rule {
            Some(rule) => rule.send(now, self.spacing.as_secs_f64().recip()),
            None => recent.send(now),
        }
    }

    pub fn accepted(&mut self, sent: Sent) {
        if let Some(rule) = &mut self.rule {
            rule.accepted(sent);
        }
    }

    /// Says whether the rate was cut.
    pub fn refused(
        &mut self,
        sent: Sent,
        now: Moment,
        answer: Answer,
        waiting: usize,
        recent: &Recent,
    ) -> bool {
        // A server that rounds down says 0, which is no guide.
        let hint = answer.hint.filter(|hint| !hint.is_zero()).map(|hint| hint.min(LONGEST_PAUSE));
        if let Some(hint) = hint {
            self.pause(now.after(hint), hint);
        }
        if !answer.is_throttled {
            return false;
        }
        // It may have been paced by a rule that has since been forgotten.
        let sent = if self.rule.is_some() { sent } else { Sent::unpaced(sent.began) };
        let rule = self.rule.get_or_insert_with(|| Rule::new(recent.counts(now), sent));
        let is_cut = rule.would_cut(sent);
        let callers = u32::try_from(waiting + 1).unwrap_or(u32::MAX);
        let until =
            rule.throttled(sent, now, Throttle { hint, failures: answer.failures, callers });
        let hint_in_force = if now < self.paused_until { self.hint } else { Duration::ZERO };
        self.pause(until, hint_in_force);
        self.calm_since = self.paused_until.max(now);
        is_cut
    }

    fn pause(&mut self, until: Moment, hint: Duration) {
        if until > self.paused_until {
            (self.paused_until, self.hint) = (until, hint);
        }
    }
}
