//! Holds everyone back while the server refuses everything: for its hint, or else for as long again
//! as it has been refusing. One attempt then goes alone. Any later attempt that is accepted ends it.

use std::time::Duration;

use super::attempt::{Refusal, Request, Sent};
use crate::clock::Moment;

/// Refusals in a row that chance does not explain: at 3%, they come once in a million attempts.
pub(super) const RUN: u32 = 4;
/// Servers round their waits up to this, so a hint that is no longer does not say how long.
pub(super) const PRECISION: Duration = Duration::from_secs(1);
/// The longest usual window. A longer refusal is an outage or a spent quota.
pub(super) const LONGEST_WINDOW: Duration = Duration::from_secs(60);
/// The longest pause that the server did not ask for, so that its return is soon found.
const LONGEST_GUESS: Duration = Duration::from_secs(8);
/// A server's mistake, such as a Unix time in `Retry-After`, must not stop the calls for good.
pub(super) const LONGEST_PAUSE: Duration = Duration::from_secs(24 * 3600);
/// A server that refuses for so long, as for an unpaid bill, is taken to ask for as long again.
const OUTAGE: Duration = Duration::from_secs(300);
/// Refusals in flight come at least this often in a reply's time. The rate is too high until they are
/// all in, so each holds the pause for the next.
const REFUSALS_IN_A_REPLY: u32 = 4;
/// In replies, how long the first attempt after a pause is given to be refused.
const PROBE_REPLIES: u32 = 2;

/// The refusals since an attempt was last accepted.
pub(super) struct Run {
    refusals: u32,
    /// Whether they are all of one call, which has given up.
    is_of_one_call: bool,
    since: Moment,
    /// How long the server is known to refuse.
    length: Duration,
    hint: Option<Duration>,
    pub pause: Option<Pause>,
}

#[derive(Clone, Copy)]
pub(super) struct Pause {
    /// When the attempt that caused it was sent, and how long its hint says that the server is shut.
    since: Moment,
    hinted: Duration,
    pub until: Moment,
    /// How long it goes on after the next attempt.
    probe_time: Option<Duration>,
}

impl Run {
    pub fn new(since: Moment) -> Self {
        let length = Duration::ZERO;
        Self { refusals: 0, is_of_one_call: false, since, length, hint: None, pause: None }
    }

    /// How long the server has been shut, if that is what it is.
    pub fn shut_for(&self) -> Option<Duration> {
        self.pause.and(Some(self.length))
    }

    /// The wait that the server has asked for, while it lasts.
    pub fn hint(&self, now: Moment) -> Option<Duration> {
        let outage = Some(self.length).filter(|length| *length >= OUTAGE);
        self.pause.filter(|pause| now < pause.until).and(self.hint.max(outage))
    }

    /// With no hint, a call that keeps failing spreads its attempts, over a whole window if it has five.
    pub fn spares(&self, request: Request, now: Moment) -> bool {
        let ends = self.since.after(match (request.failures, request.is_last) {
            (RUN.., true) => LONGEST_WINDOW,
            (2.., true) if self.pause.is_some() => LONGEST_GUESS,
            (3.., false) => LONGEST_GUESS,
            (2, false) => PRECISION,
            _ => return false,
        });
        self.hint.is_none() && now < ends && ends < request.limit
    }

    pub fn sent(&mut self, now: Moment) {
        if let Some(pause) = &mut self.pause {
            pause.until = pause.probe_time.take().map_or(pause.until, |time| now.after(time));
        }
    }

    /// Says whether the success ends the run. One that was sent before it only breaks the count.
    pub fn accepted(&mut self, sent: Sent) -> bool {
        self.refusals = if self.pause.is_some() { self.refusals } else { 0 };
        self.pause.map_or(sent.began >= self.since, |pause| sent.began > pause.since)
    }

    /// Whether the success that ended it shows that the refusals were meant only for their own calls.
    pub fn is_disproved_by(&self, sent: Sent) -> bool {
        self.pause.is_some_and(|it| self.is_of_one_call || sent.began < it.since.after(it.hinted))
    }

    /// `least` is the shortest pause to guess.
    pub fn add(&mut self, refusal: Refusal, least: Duration, trusts_hints: bool) {
        let Refusal { sent, at, failures, is_last, .. } = refusal;
        let hint = refusal.hint.map(|hint| hint.min(LONGEST_PAUSE));
        let (so_far, reply) = (sent.began.since(self.since), at.since(sent.began));
        self.refusals = self.refusals.saturating_add(1);
        self.is_of_one_call = is_last && self.refusals == failures;
        let hinted = hint.unwrap_or_default().saturating_sub(PRECISION);
        self.length = self.length.max(so_far + hinted);

        let long_hint = hint.filter(|hint| *hint > PRECISION);
        let guess = sent.began.after(so_far.max(least).min(LONGEST_GUESS));
        let guess = guess.max(at.after(reply / REFUSALS_IN_A_REPLY));
        let until = long_hint.map_or(guess, |hint| at.after(hint));
        if self.pause.is_some_and(|pause| pause.until >= until) {
            return;
        }
        self.hint = hint;
        if self.pause.is_some() || self.refusals >= RUN || (long_hint.is_some() && trusts_hints) {
            let probes = long_hint.is_none() && self.length < OUTAGE;
            let probe_time = probes.then(|| LONGEST_GUESS.min(PROBE_REPLIES * reply));
            let first = Pause { since: sent.began, hinted, until, probe_time };
            self.pause = Some(Pause { until, probe_time, ..self.pause.unwrap_or(first) });
        }
    }
}
