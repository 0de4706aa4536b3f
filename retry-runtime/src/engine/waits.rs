//! The next wait: the schedule's, raised to a server's hint, if it fits the time limits.

use core::time::Duration;

use super::Settings;
use crate::backoff::Policy;
use crate::backoff::random::Jitter;
use crate::classify::Hint;
use crate::clock::{self, Moment};
use crate::decision::StopReason;

/// What a zero wait counts as on a clock that stands still, where a time limit would never come.
const FROZEN_STEP: Duration = Duration::from_millis(1);

/// Enough to part a crowd of clients. A tenth of an hour's hint would only waste the quota.
const MOST_SPREAD: Duration = Duration::from_secs(10);

/// How many of a user's waits are kept for a restart, so that an endless call does not grow.
#[cfg(feature = "std")]
const KEPT_WAITS: u32 = 1024;

/// The settings that matter only after a failure. Constant ones cost a success nothing.
pub struct Plan<'a> {
    policy: &'a Policy,
    own_waits: Option<OwnWaits<'a>>,
}

/// A user's own waits, in place of the policy's.
type OwnWaits<'a> = &'a mut dyn Iterator<Item = Duration>;

impl<'a> Plan<'a> {
    #[inline]
    pub fn new(policy: &'a Policy) -> Self {
        Self { policy, own_waits: None }
    }

    pub(crate) fn with_waits(policy: &'a Policy, waits: OwnWaits<'a>) -> Self {
        Self { policy, own_waits: Some(waits) }
    }

    fn most_waits(&self) -> Option<usize> {
        self.own_waits.as_ref()?.size_hint().1
    }

    /// The policy's limit. Its default does not apply to a list of waits, which ends by itself.
    pub(super) fn attempt_limit(&self) -> Option<u32> {
        self.policy.attempt_limit(self.most_waits().is_some())
    }

    /// The policy's limit, or fewer if the list of waits is shorter.
    pub(super) fn most_attempts(&self) -> Option<u32> {
        let by_waits =
            self.most_waits().and_then(|waits| u32::try_from(waits).ok()?.checked_add(1));
        self.attempt_limit().into_iter().chain(by_waits).min()
    }
}

pub(super) struct Waits {
    previous: Duration,
    jitter: Jitter,
    /// When `max_elapsed` runs out. Progress moves it.
    last_wait_ends: Moment,
    /// When `total_timeout` runs out.
    call_ends: Moment,
    /// The time, had every wait really been taken. The clock misses them under a `sleep` that
    /// returns at once, or in a sync function under tokio's paused clock.
    reckoned: Moment,
    /// An iterator cannot go back, so progress starts again from these.
    #[cfg(feature = "std")]
    own_so_far: std::vec::Vec<Duration>,
}

impl Waits {
    pub fn new(settings: &Settings<'_>, started: Moment) -> Self {
        Self {
            previous: Duration::ZERO,
            jitter: Jitter::UNSEEDED,
            last_wait_ends: settings.max_elapsed.end(started),
            call_ends: settings.total_timeout.end(started),
            reckoned: Moment::LONG_AGO,
            #[cfg(feature = "std")]
            own_so_far: std::vec::Vec::new(),
        }
    }

    pub fn restart(&mut self, settings: &Settings<'_>) {
        self.previous = Duration::ZERO;
        if settings.max_elapsed.is_set() {
            self.last_wait_ends = settings.max_elapsed.end(self.reckon());
        }
    }

    /// The `n`-th wait, and whether the hint set it.
    pub fn next(
        &mut self,
        Plan { policy, own_waits }: Plan<'_>,
        n: u32,
        hint: Hint,
    ) -> Result<(Duration, bool), StopReason> {
        self.previous = match own_waits {
            None => policy.wait(n, self.previous, &mut self.jitter),
            // The default cap belongs to the built-in schedules, so only a written one applies.
            Some(waits) => (self.own(waits, n).ok_or(StopReason::ScheduleEnded)?)
                .min(policy.max_delay.unwrap_or(Duration::MAX)),
        };
        let floor = match hint {
            Hint::After(floor) if floor <= policy.max_retry_after => self.spread(floor),
            Hint::AtMost(full) if full <= policy.max_retry_after && self.check(full).is_ok() => {
                self.spread(full)
            }
            Hint::None | Hint::AtMost(_) => Duration::ZERO,
            Hint::After(_) => return Err(StopReason::HintTooLong),
            Hint::Stop => return Err(StopReason::ServerForbade),
        };
        let wait = self.previous.max(floor);
        self.check(wait).map(|()| (wait, floor > self.previous))
    }

    #[cfg_attr(not(feature = "std"), expect(clippy::unused_self, unused_variables))]
    fn own(&mut self, waits: OwnWaits<'_>, n: u32) -> Option<Duration> {
        #[cfg(feature = "std")]
        if n < KEPT_WAITS {
            if n as usize == self.own_so_far.len() {
                self.own_so_far.push(waits.next()?);
            }
            return self.own_so_far.get(n as usize).copied();
        }
        waits.next()
    }

    /// Adds up to a tenth to a server's hint, so that clients given one hint do not return
    /// together. The addition never turns a hint that fits the time limits into one that does not.
    fn spread(&mut self, floor: Duration) -> Duration {
        let limit = self.limit();
        let left = if limit == Moment::NEVER { Duration::MAX } else { limit.since(self.reckon()) };
        let room = (floor / 10).min(MOST_SPREAD).min(left.saturating_sub(floor));
        floor.saturating_add(room.mul_f64(self.jitter.draw()))
    }

    /// Whether the wait fits the time limits. With no time left even a zero wait does not.
    pub fn check(&mut self, wait: Duration) -> Result<(), StopReason> {
        let limit = self.limit();
        if limit == Moment::NEVER {
            return Ok(());
        }
        let now = self.reckon();
        if now < limit && now.after(wait) <= limit { Ok(()) } else { Err(StopReason::TimeLimit) }
    }

    /// Notes that the wait is being taken.
    pub fn count(&mut self, wait: Duration) {
        if self.reckoned != Moment::LONG_AGO {
            let is_frozen = wait.is_zero() && clock::is_frozen();
            self.reckoned = self.reckoned.after(if is_frozen { FROZEN_STEP } else { wait });
        }
    }

    /// The nearer of the two time limits.
    pub fn limit(&self) -> Moment {
        self.last_wait_ends.min(self.call_ends)
    }

    fn reckon(&mut self) -> Moment {
        self.reckoned = self.reckoned.max(Moment::now());
        self.reckoned
    }
}
