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

/// The refusals since an attempt was last accepted.
pub(super) struct Run {
    refusals: u32,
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
    /// How long it goes on after the next attempt, to give that one time to be refused.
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

    /// With no hint, a call that keeps failing spreads its attempts over the longest window.
    pub fn spares(&self, request: Request, now: Moment) -> bool {
        let is_shut = self.pause.is_some() || request.failures >= RUN;
        let ends = self.since.after(match (request.failures, request.is_last) {
            (2, false) => PRECISION,
            (3.., false) => LONGEST_GUESS,
            (2.., true) if is_shut => LONGEST_WINDOW,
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
        self.refusals *= u32::from(self.pause.is_some());
        self.pause.map_or(sent.began >= self.since, |pause| sent.began > pause.since)
    }

    /// Whether the success that ended it shows that the refusals were meant only for their own calls.
    pub fn is_disproved_by(&self, sent: Sent) -> bool {
        let is_early = self.pause.is_some_and(|pause| sent.began < pause.since.after(pause.hinted));
        is_early || (self.is_of_one_call && self.length >= LONGEST_WINDOW)
    }

    /// `least` is the shortest pause to guess.
    pub fn add(&mut self, refusal: Refusal, least: Duration, trusts_hints: bool) {
        let Refusal { sent, at, failures, .. } = refusal;
        let hint = refusal.hint.map(|hint| hint.min(LONGEST_PAUSE));
        let (so_far, reply) = (sent.began.since(self.since), at.since(sent.began));
        self.refusals = self.refusals.saturating_add(1);
        self.is_of_one_call = self.refusals == failures;
        let hinted = hint.unwrap_or_default().saturating_sub(PRECISION);
        self.length = self.length.max(so_far + hinted);

        let long_hint = hint.filter(|hint| *hint > PRECISION);
        let guess = sent.began.after(so_far.max(least).min(LONGEST_GUESS));
        // The rate is too high until the refusals in flight are in, so each holds on for the next.
        let until = long_hint.map_or(guess.max(at.after(reply / 4)), |hint| at.after(hint));
        if self.pause.is_some_and(|pause| pause.until >= until) {
            return;
        }
        self.hint = hint;
        if self.pause.is_some() || self.refusals >= RUN || (long_hint.is_some() && trusts_hints) {
            let (since, hinted) =
                self.pause.map_or((sent.began, hinted), |it| (it.since, it.hinted));
            let probes = long_hint.is_none() && self.length < OUTAGE;
            let probe_time = probes.then(|| LONGEST_GUESS.min(2 * reply));
            self.pause = Some(Pause { since, hinted, until, probe_time });
        }
    }
}
