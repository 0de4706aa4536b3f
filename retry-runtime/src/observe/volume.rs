//! Keeps one function's outage from flooding the log.

use core::time::Duration;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use tracing::Level;

use crate::clock::Moment;
use crate::decision::Advice;

const LOUD_EVENTS_A_SECOND: u32 = 10;

/// Each level has its own allowance, lest a call's retries leave none for its giving up.
pub(super) struct Volume {
    warnings: Allowance,
    errors: Allowance,
    /// Indexed by `Advice`.
    has_warned: [bool; 2],
}

struct Allowance {
    second_began: Moment,
    loud: u32,
    quieted: u64,
}

impl Volume {
    pub fn with<R>(name: &'static str, change: impl FnOnce(&mut Self) -> R) -> R {
        static BY_NAME: Mutex<BTreeMap<&str, Volume>> = Mutex::new(BTreeMap::new());

        let new =
            || Self { warnings: Allowance::FULL, errors: Allowance::FULL, has_warned: [false; 2] };
        change(
            BY_NAME.lock().unwrap_or_else(PoisonError::into_inner).entry(name).or_insert_with(new),
        )
    }

    /// Counts an event. If it may be loud, gives how many have not been since the last that was.
    pub fn count_event(&mut self, level: Level, now: Moment) -> Option<u64> {
        if level == Level::ERROR { self.errors.draw(now) } else { self.warnings.draw(now) }
    }

    /// True only the first time.
    pub fn claim_warning(&mut self, advice: Advice) -> bool {
        !core::mem::replace(&mut self.has_warned[advice as usize], true)
    }
}

impl Allowance {
    const FULL: Self = Self { second_began: Moment::LONG_AGO, loud: 0, quieted: 0 };

    fn draw(&mut self, now: Moment) -> Option<u64> {
        // Threads arrive slightly out of order, but only another clock is a second behind.
        if now.since(self.second_began).max(self.second_began.since(now)) >= Duration::from_secs(1)
        {
            (self.second_began, self.loud) = (now, 0);
        }
        if self.loud == LOUD_EVENTS_A_SECOND {
            self.quieted += 1;
            return None;
        }
        self.loud += 1;
        Some(core::mem::take(&mut self.quieted))
    }
}
