//! The quotas that the server has announced.
//!
//! An attempt goes at once if it fits in what remains, less what is in flight. Otherwise it waits for
//! the reset. What comes back then is not known until a reply says so, so attempts go meanwhile at
//! the quota's average rate.

use std::string::String;
use std::time::Duration;
use std::vec::Vec;

use super::attempt::{Sent, seconds};
use super::pause::{LONGEST_PAUSE, LONGEST_WINDOW, PRECISION};
use crate::clock::Moment;
use crate::quota::Announcement;

/// So that a server cannot make the list grow.
const MOST_QUOTAS: usize = 8;

/// In replies. News of a reset comes a reply late, so to wait for one in a window that is shorter
/// than this would waste over a tenth of it.
const BRIEF_WINDOW: u32 = 10;

#[derive(Default)]
pub(super) struct Quotas {
    known: Vec<Quota>,
    /// The attempts in flight, and their cost.
    in_flight: (u64, u64),
    /// How many of them have announced what remains after them.
    announced: u64,
}

struct Quota {
    name: String,
    counts_cost: bool,
    pace: Pace,
    remaining: u64,
    heard: Moment,
    reset: Moment,
    /// All that it holds, and the time in which that comes back. They give its average rate.
    size: u64,
    window: Duration,
}

/// What an attempt that does not fit waits for.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Pace {
    Reset,
    Refill,
    /// None fits, and all go at the average rate. See [`BRIEF_WINDOW`].
    Even,
}

impl Quotas {
    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    /// `reply` is how long a slow reply takes.
    pub fn hear(&mut self, announcements: &[Announcement<'_>], now: Moment, reply: Duration) {
        self.announced = self.in_flight.0.min(self.announced + 1);
        for new in announcements.iter().filter_map(|it| Quota::new(*it, now)) {
            if let Some(old) = self.known.iter_mut().find(|old| old.name == new.name) {
                *old = new.after(old, self.in_flight, reply);
            } else if self.known.len() < MOST_QUOTAS {
                self.known.push(new);
            }
        }
    }

    pub fn due(&self, cost: u32, last_turn: Moment, now: Moment) -> Moment {
        let due = |quota: &Quota| {
            let own = quota.of((1, cost.into()));
            let fits = own + quota.of(self.in_flight) <= quota.remaining;
            let time = quota.window.mul_f64(share(own, quota.size)).min(LONGEST_WINDOW);
            match quota.pace {
                Pace::Reset if fits && now < quota.reset => Moment::LONG_AGO,
                Pace::Reset if last_turn < quota.reset => quota.reset,
                Pace::Refill if fits => Moment::LONG_AGO,
                _ => last_turn.after(time),
            }
        };
        self.known.iter().map(due).max().unwrap_or(Moment::LONG_AGO)
    }

    /// The last reset of the quotas that cannot hold `cost`, whatever becomes of those in flight.
    pub fn spent_until(&self, cost: u32) -> Moment {
        let is_spent =
            |it: &&Quota| it.pace == Pace::Reset && it.remaining < it.of((1, cost.into()));
        self.known.iter().filter(is_spent).map(|it| it.reset).max().unwrap_or(Moment::LONG_AGO)
    }

    pub fn sent(&mut self, sent: Sent) {
        self.in_flight = (self.in_flight.0 + 1, self.in_flight.1 + u64::from(sent.cost));
    }

    /// Forgets the quotas that the server no longer announces.
    pub fn accepted(&mut self, sent: Sent) {
        self.known.retain(|quota| quota.reset > sent.began);
    }

    /// The attempt is over, however it ended.
    pub fn landed(&mut self, sent: Sent) {
        self.in_flight = (self.in_flight.0 - 1, self.in_flight.1 - u64::from(sent.cost));
        for quota in self.known.iter_mut().filter(|_| self.announced == 0) {
            quota.remaining = quota.remaining.saturating_sub(quota.of((1, sent.cost.into())));
        }
        self.announced = self.announced.saturating_sub(1);
    }
}

impl Quota {
    fn new(announcement: Announcement<'_>, now: Moment) -> Option<Self> {
        let Announcement { name, remaining, limit, reset, refills, counts_cost } = announcement;
        let wait = reset?.min(LONGEST_PAUSE);
        let size = limit.unwrap_or(remaining.saturating_add(1));
        // A refill's reset is the time for only the part that is missing.
        let missing = if refills { share(size.saturating_sub(remaining), size) } else { 1.0 };
        let window = seconds(wait.as_secs_f64() / missing).min(LONGEST_WINDOW).max(wait);
        let (name, pace) = (name.into(), if refills { Pace::Refill } else { Pace::Reset });
        let reset = now.after(wait);
        Some(Self { name, counts_cost, pace, remaining, heard: now, reset, size, window })
    }

    /// Adds what an earlier announcement showed.
    fn after(mut self, old: &Self, in_flight: (u64, u64), reply: Duration) -> Self {
        let now = self.heard;
        (self.size, self.window) = (self.size.max(old.size), self.window.max(old.window));
        // Resets are rounded up, so of two that name the same moment, the earlier is the better.
        if now < old.reset && self.reset <= old.reset.after(PRECISION) {
            self.reset = self.reset.min(old.reset);
            // Replies overtake each other, so the higher figure may be the older.
            if self.remaining > old.remaining && now < old.heard.after(reply) {
                (self.remaining, self.heard) = (old.remaining, old.heard);
            }
        }
        let has_run_out = old.remaining <= old.of(in_flight) && now >= old.reset;
        let is_brief = self.window < reply * BRIEF_WINDOW && now < old.reset.after(self.window);
        if self.pace == Pace::Reset && is_brief && (has_run_out || old.pace == Pace::Even) {
            self.pace = Pace::Even;
        }
        self
    }

    /// What so many attempts, of this cost in all, take from it.
    fn of(&self, (attempts, cost): (u64, u64)) -> u64 {
        if self.counts_cost { cost } else { attempts }
    }
}

/// From 0 to 1.
#[expect(clippy::cast_precision_loss, reason = "an estimate")]
fn share(part: u64, whole: u64) -> f64 {
    (part as f64 / whole.max(1) as f64).min(1.0)
}
