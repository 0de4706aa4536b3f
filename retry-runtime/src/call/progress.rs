//! The state machine: after this failure, wait this long or stop for this reason.

use core::time::Duration;

use super::decision::Decision;
use super::{Deadlines, Failure};
use crate::backoff::curve::{from_nanos, to_nanos};
use crate::classify::Hint;
use crate::observe::{self, Name};
use crate::{Delays, Policy};

/// A user's own waits, in place of the policy's.
pub type OwnWaits<'a> = Option<&'a mut dyn Iterator<Item = Duration>>;

#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Stop {
    Permanent,
    NoFilterMatched,
    AttemptsExhausted,
    ScheduleEnded,
    TimeLimit,
    TotalTimeout,
    HintTooLong,
    ServerForbade,
    CircuitOpen,
    #[cfg(feature = "std")]
    BudgetEmpty,
}

/// A call's settings. It is made in the caller, where constant ones fold away.
pub struct Plan {
    pub(super) name: Name,
    pub(super) deadlines: Deadlines,
    delays: Delays,
    written_cap: Duration,
    /// What is left of `max_elapsed`, counting only the waits.
    unwaited: Duration,
    max_retry_after: Duration,
}

impl Plan {
    #[inline]
    pub fn new(name: &'static str, policy: Policy, deadlines: Deadlines) -> Self {
        Self {
            name: Name(name),
            deadlines,
            delays: policy.delays(),
            written_cap: policy.max_delay.unwrap_or(Duration::MAX),
            unwaited: policy.max_elapsed.unwrap_or(Duration::MAX),
            max_retry_after: policy.max_retry_after,
        }
    }
}

/// A call that has failed at least once.
pub struct Progress {
    pub(super) plan: Plan,
    pub(super) attempts: u32,
    pub(super) body_ran: bool,
    pub(super) finished: bool,
}

impl Progress {
    #[inline]
    pub(super) fn new(plan: Plan) -> Self {
        Self { plan, attempts: 0, body_ran: false, finished: false }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn failed(&mut self, failure: Failure, own_waits: OwnWaits<'_>) -> Decision<'_> {
        let next = self.next_wait(&failure, own_waits);
        Decision { progress: self, failure, next }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_wait(&mut self, failure: &Failure, own_waits: OwnWaits<'_>) -> Result<Duration, Stop> {
        self.attempts = self.attempts.saturating_add(failure.cause.uses_an_attempt().into());
        self.body_ran |= failure.cause.body_ran();
        if let Some(stop) = failure.final_because {
            return Err(stop);
        }
        if self.plan.delays.is_spent() {
            return Err(Stop::AttemptsExhausted);
        }
        let scheduled = match own_waits {
            None => self.plan.delays.take_next(),
            Some(waits) => self.take_own(waits)?,
        };
        let time_left = self.time_left();
        let wait = match failure.hint {
            Hint::None => scheduled,
            Hint::After(floor) => scheduled.max(self.spread(floor, time_left)?),
            Hint::Stop => return Err(Stop::ServerForbade),
        };
        fitting(wait, time_left)
    }

    /// The default cap belongs to the built-in schedules, so only a written one applies here.
    fn take_own(&mut self, waits: &mut dyn Iterator<Item = Duration>) -> Result<Duration, Stop> {
        self.plan.delays.pass(1);
        let wait = waits.next().ok_or(Stop::ScheduleEnded)?;
        Ok(wait.min(self.plan.written_cap))
    }

    /// Adds up to a tenth to a server's hint, so that clients given one hint do not return
    /// together. The addition never turns a hint that fits the time limit into one that does not.
    #[cold]
    fn spread(&mut self, floor: Duration, time_left: Option<Duration>) -> Result<Duration, Stop> {
        if floor > self.plan.max_retry_after {
            return Err(Stop::HintTooLong);
        }
        let room = (floor / 10).min(time_left.unwrap_or(Duration::MAX).saturating_sub(floor));
        Ok(floor.saturating_add(from_nanos(to_nanos(room) * self.plan.delays.jitter.draw(), room)))
    }

    /// The waits count even if the clock missed them, as it does under a `sleep` that returns at
    /// once, or in a sync function under tokio's paused clock.
    #[inline]
    pub(super) fn time_left(&self) -> Option<Duration> {
        #[cold]
        fn limited(plan: &Plan) -> Option<Duration> {
            Some(plan.deadlines.time_left()?.min(plan.unwaited))
        }
        if self.plan.deadlines.is_limited() { limited(&self.plan) } else { None }
    }

    #[inline]
    pub(super) fn count_wait(&mut self, wait: Duration) {
        if self.plan.deadlines.is_limited() {
            self.plan.unwaited = self.plan.unwaited.saturating_sub(wait);
        }
    }
}

/// With no time left even a zero wait is refused, or a frozen clock would allow them for ever.
#[inline]
pub(super) fn fitting(wait: Duration, time_left: Option<Duration>) -> Result<Duration, Stop> {
    match time_left {
        Some(left) if wait > left || left.is_zero() => Err(Stop::TimeLimit),
        _ => Ok(wait),
    }
}

impl Drop for Progress {
    #[inline]
    fn drop(&mut self) {
        if !self.finished {
            observe::cancelled(self.plan.name, self.attempts);
        }
    }
}
