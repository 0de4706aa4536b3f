//! How long a server has been refusing, and so how long to pause where it does not say.

use std::time::Duration;

use crate::clock::Moment;

/// `Retry-After` is rounded up to this, so the server may have opened this much before it ends.
pub(super) const HINT_PRECISION: Duration = Duration::from_secs(1);

/// In seconds. A longer refusal is a spent quota, and to spread calls over it would stall them all.
const LONGEST_WINDOW: f64 = 60.0;

/// The longest pause that the server did not ask for, in seconds, if several calls can probe it.
pub(super) const LONGEST_GUESS: f64 = 8.0;

/// Neither a window nor another process that takes most turns explains a refusal as long as this.
const OUTAGE: Duration = Duration::from_secs(300);

/// A call that has failed so often in a row is close to running out of attempts.
pub(super) const MANY_FAILURES: u32 = 3;

#[derive(Clone, Copy)]
pub(super) struct Throttle {
    pub hint: Option<Duration>,
    /// How many attempts in a row the call has failed.
    pub failures: u32,
    /// The calls that are waiting, and this one.
    pub callers: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Shut {
    /// When the first attempt to be refused was sent.
    pub from: Moment,
    /// The last moment at which the server is known to refuse.
    pub until: Moment,
}

impl Shut {
    pub fn at(moment: Moment) -> Self {
        Self { from: moment, until: moment }
    }

    pub fn refused(&mut self, began: Moment, hint: Option<Duration>) {
        let shut_for = hint.unwrap_or_default().saturating_sub(HINT_PRECISION);
        self.until = self.until.max(began.after(shut_for));
    }

    /// The seconds of it that came after `moment`.
    pub fn after(self, moment: Moment) -> f64 {
        self.until.since(moment).as_secs_f64().min(LONGEST_WINDOW)
    }

    /// The seconds from an earlier moment to its end.
    pub fn end_since(self, moment: Moment) -> f64 {
        self.from.since(moment).as_secs_f64() + self.after(self.from)
    }

    /// How long it has lasted, if that is an [`OUTAGE`].
    pub fn outage(self) -> Option<Duration> {
        Some(self.until.since(self.from)).filter(|lasted| *lasted >= OUTAGE)
    }

    /// The seconds to the next probe, which grow while the refusals last. Each probe costs a caller
    /// an attempt, so the fewer callers and attempts are left, the sooner they must span a window.
    pub fn pause(self, least: f64, throttle: Throttle) -> f64 {
        let (so_far, callers) = (self.after(self.from), f64::from(throttle.callers));
        let longest = LONGEST_GUESS.max((LONGEST_WINDOW - so_far) / callers);
        if throttle.failures > MANY_FAILURES && so_far > 1.0 {
            return longest;
        }
        least.max(1.0 / callers).max(so_far * f64::max(0.65, 3.0 / callers)).min(longest)
    }
}
