//! The state of a virtual clock.

use std::any::Any;
use std::collections::BTreeMap;
use std::task::Waker;
use std::time::Duration;
use std::vec::Vec;

use super::Moment;

/// When a timer is due, and a number that tells it from others due then.
pub(crate) type TimerKey = (Moment, u64);

#[derive(Debug)]
pub(crate) struct Timeline {
    pub now: Moment,
    pub waits: Vec<Duration>,
    /// Grows whenever a timer is added or the clock moves.
    pub changes: u64,
    pub timers: BTreeMap<TimerKey, Option<Waker>>,
    /// What stands in for each of the program's statics, by its address.
    pub statics: BTreeMap<usize, &'static (dyn Any + Send + Sync)>,
    began: Moment,
    seed: u64,
    seeded_calls: u32,
}

impl Timeline {
    pub fn new(now: Moment, seed: u64) -> Self {
        Self {
            now,
            waits: Vec::new(),
            changes: 0,
            timers: BTreeMap::new(),
            statics: BTreeMap::new(),
            began: now,
            seed,
            seeded_calls: 0,
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.now.since(self.began)
    }

    /// The seed, and the number of the call that is asking for it.
    pub fn next_seed(&mut self) -> (u64, u32) {
        self.seeded_calls = self.seeded_calls.wrapping_add(1);
        (self.seed, self.seeded_calls)
    }

    pub fn add_timer(&mut self, due: Moment) -> TimerKey {
        self.changes += 1;
        let key = (due, self.changes);
        self.timers.insert(key, None);
        key
    }

    pub fn next_due(&self) -> Option<Moment> {
        self.timers.keys().next().map(|(due, _)| *due)
    }

    /// Moves the clock, and gives the wakers of the timers that are then due.
    pub fn advance_to(&mut self, moment: Moment) -> Vec<Waker> {
        self.now = self.now.max(moment);
        self.changes += 1;
        let later = self.timers.split_off(&(self.now, u64::MAX));
        std::mem::replace(&mut self.timers, later).into_values().flatten().collect()
    }
}
