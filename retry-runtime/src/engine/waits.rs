//! The next wait: the schedule's, raised to a server's hint, if it fits the time limits.

use core::time::Duration;

use super::Terms;
use crate::backoff::Policy;
use crate::backoff::curve::{from_nanos, to_nanos};
use crate::backoff::random::Jitter;
use crate::classify::Hint;
use crate::clock::{self, Moment};
use crate::decision::StopReason;

/// What a zero wait counts as on a clock that stands still, where a time limit would never come.
const FROZEN_STEP: Duration = Duration::from_millis(1);

/// How many of a user's waits are kept for a restart, so that an endless call does not grow.
#[cfg(feature = "std")]
const KEPT_WAITS: u32 = 1024;

/// The settings that matter only after a failure. Constant ones cost a success nothing.
pub struct Plan<'a> {
    policy: Policy,
    /// A user's own waits, in place of the policy's.
    own_waits: Option<&'a mut dyn Iterator<Item = Duration>>,
    pub(super) may_restart: bool,
}

impl From<Policy> for Plan<'_> {
    #[inline]
    fn from(policy: Policy) -> Self {
        Self { policy, own_waits: None, may_restart: false }
    }
}

impl<'a> Plan<'a> {
    pub(crate) fn with_waits(policy: Policy, waits: &'a mut dyn Iterator<Item = Duration>) -> Self {
        Self { own_waits: Some(waits), ..policy.into() }
    }

    #[inline]
    pub(super) fn attempt_limit(&self) -> Option<u32> {
        let ends = self.own_waits.as_ref().is_some_and(|waits| waits.size_hint().1.is_some());
        self.policy.attempt_limit(ends)
    }
}

pub(super) struct Waits {
    previous: Duration,
    jitter: Jitter,
    /// When `max_elapsed` runs out, if progress has moved that.
    renewed_limit: Moment,
    /// The time, had every wait really been taken. The clock misses them under a `sleep` that
    /// returns at once, or in a sync function under tokio's paused clock.
    reckoned: Moment,
    /// An iterator cannot go back, so progress starts again from these.
    #[cfg(feature = "std")]
    own_so_far: std::vec::Vec<Duration>,
}

impl Waits {
    #[inline]
    pub fn new() -> Self {
        Self {
            previous: Duration::ZERO,
            jitter: Jitter::UNSEEDED,
            renewed_limit: Moment::LONG_AGO,
            reckoned: Moment::LONG_AGO,
            #[cfg(feature = "std")]
            own_so_far: std::vec::Vec::new(),
        }
    }

    pub fn restart(&mut self, plan: &Plan<'_>) {
        self.previous = Duration::ZERO;
        if let Some(max_elapsed) = plan.policy.max_elapsed {
            self.renewed_limit = self.reckon().after(max_elapsed);
        }
    }

    /// The `n`-th wait, and whether the hint set it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn next(
        &mut self,
        terms: &Terms<'_>,
        plan: Plan<'_>,
        n: u32,
        hint: Hint,
    ) -> Result<(Duration, bool), StopReason> {
        let Plan { policy, own_waits, may_restart } = plan;
        self.previous = match own_waits {
            None => policy.wait(n, self.previous, &mut self.jitter),
            // The default cap belongs to the built-in schedules, so only a written one applies.
            Some(waits) => (self.own(waits, n, may_restart).ok_or(StopReason::ScheduleEnded)?)
                .min(policy.max_delay.unwrap_or(Duration::MAX)),
        };
        let floor = match hint {
            Hint::None => Duration::ZERO,
            Hint::After(floor) if floor <= policy.max_retry_after => self.spread(terms, floor),
            Hint::After(_) => return Err(StopReason::HintTooLong),
            Hint::Stop => return Err(StopReason::ServerForbade),
        };
        let wait = self.previous.max(floor);
        self.check(terms, wait).map(|()| (wait, floor > self.previous))
    }

    #[cfg_attr(not(feature = "std"), expect(clippy::unused_self, unused_variables))]
    fn own(
        &mut self,
        waits: &mut dyn Iterator<Item = Duration>,
        n: u32,
        may_restart: bool,
    ) -> Option<Duration> {
        #[cfg(feature = "std")]
        if may_restart && n < KEPT_WAITS {
            if n as usize == self.own_so_far.len() {
                self.own_so_far.push(waits.next()?);
            }
            return self.own_so_far.get(n as usize).copied();
        }
        waits.next()
    }

    /// Adds up to a tenth to a server's hint, so that clients given one hint do not return
    /// together. The addition never turns a hint that fits the time limits into one that does not.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn spread(&mut self, terms: &Terms<'_>, floor: Duration) -> Duration {
        #[cold]
        fn spread(waits: &mut Waits, limit: Moment, floor: Duration) -> Duration {
            let left = (limit != Moment::NEVER).then(|| limit.since(waits.reckon()));
            let room = (floor / 10).min(left.unwrap_or(Duration::MAX).saturating_sub(floor));
            floor.saturating_add(from_nanos(to_nanos(room) * waits.jitter.draw(), room))
        }
        spread(self, self.limit(terms), floor)
    }

    /// Whether the wait fits. With no time left even a zero wait does not.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn check(&mut self, terms: &Terms<'_>, wait: Duration) -> Result<(), StopReason> {
        #[cold]
        fn fits(now: Moment, wait: Duration, limits: [Moment; 2]) -> Result<(), StopReason> {
            let ([own, enclosing], end) = (limits, now.after(wait));
            if own != Moment::NEVER && (end > own || now == own) {
                Err(StopReason::TimeLimit)
            } else if enclosing != Moment::NEVER && end >= enclosing {
                Err(StopReason::EnclosingTimeout)
            } else {
                Ok(())
            }
        }
        let limits = [self.own_limit(terms), terms.enclosing_limit()];
        if limits == [Moment::NEVER; 2] { Ok(()) } else { fits(self.reckon(), wait, limits) }
    }

    /// Notes that the wait is being taken.
    #[inline]
    pub fn count(&mut self, wait: Duration) {
        if self.reckoned != Moment::LONG_AGO {
            let is_frozen = wait.is_zero() && clock::is_frozen();
            self.reckoned = self.reckoned.after(if is_frozen { FROZEN_STEP } else { wait });
        }
    }

    /// The nearest time limit, the enclosing calls' included.
    #[inline]
    pub fn limit(&self, terms: &Terms<'_>) -> Moment {
        self.own_limit(terms).min(terms.enclosing_limit())
    }

    #[inline]
    fn own_limit(&self, terms: &Terms<'_>) -> Moment {
        terms.deadlines.last_wait_ends.max(self.renewed_limit).min(terms.deadlines.call_ends)
    }

    fn reckon(&mut self) -> Moment {
        self.reckoned = self.reckoned.max(Moment::now());
        self.reckoned
    }
}
