//! A breaker's state behind its lock, with a summary that healthy calls read without taking it.

use std::boxed::Box;
use std::sync::{OnceLock, PoisonError};

use super::adaptive::Throttle;
use super::circuit::{Circuit, Pass};
use super::tally::Tally;
use super::{BreakerState, Health, Rule};
use crate::guards::sync::atomic::{AtomicU64, Ordering};
use crate::guards::sync::{Mutex, MutexGuard};
use crate::name::Name;
use crate::observe::breakers;

enum Machine {
    Circuit(Circuit),
    Throttle(Box<Throttle>),
}

/// Runs a method that both machines have.
macro_rules! either {
    ($machine:expr, $inner:ident => $call:expr) => {
        match $machine {
            Machine::Circuit($inner) => $call,
            Machine::Throttle($inner) => $call,
        }
    };
}

/// All that a healthy call needs of a breaker. It is kept in one atomic word.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    /// It wraps, so a result would be mistaken for a current one if it were 2³² changes late.
    pub epoch: u32,
    /// Whether any call may run, without asking under the lock.
    pub admits_all: bool,
    /// Whether a success would change anything, and so must be reported.
    pub counts_successes: bool,
}

impl Machine {
    fn summary(&self) -> u64 {
        let admits_all = either!(self, inner => inner.recorded_state()) == BreakerState::Closed;
        let counts_successes =
            !matches!(self, Self::Circuit(circuit) if !circuit.counts_successes());
        let epoch = either!(self, inner => inner.epoch);
        u64::from(epoch) << 32 | u64::from(admits_all) << 1 | u64::from(counts_successes)
    }
}

pub(super) struct Shared {
    summary: AtomicU64,
    machine: Mutex<Machine>,
    pub name: OnceLock<Name>,
}

impl Shared {
    pub fn new(rule: Rule, name: Option<&'static str>) -> Self {
        let machine = match rule {
            Rule::Consecutive { failures, cool_down } => {
                Machine::Circuit(Circuit::new(Tally::run(failures), cool_down))
            }
            Rule::FailureRate { rate, window, min_calls, cool_down } => {
                Machine::Circuit(Circuit::new(Tally::window(rate, window, min_calls), cool_down))
            }
            Rule::Adaptive { multiplier, window, min_calls } => {
                Machine::Throttle(Box::new(Throttle::new(multiplier, window, min_calls)))
            }
        };
        Self {
            summary: AtomicU64::new(machine.summary()),
            machine: Mutex::new(machine),
            name: name.map_or_else(OnceLock::new, |name| Name::Given(name).into()),
        }
    }

    #[inline]
    pub fn summary(&self) -> Summary {
        let word = self.summary.load(Ordering::Acquire);
        Summary {
            epoch: (word >> 32) as u32,
            admits_all: word & 2 != 0,
            counts_successes: word & 1 != 0,
        }
    }

    pub fn admit(&self) -> Option<Pass> {
        self.update(|machine| either!(machine, inner => inner.admit()))
    }

    #[inline(never)]
    pub fn settle(&self, pass: Pass, health: Option<Health>) {
        self.update(|machine| either!(machine, inner => inner.settle(pass, health)));
    }

    pub fn reset(&self) {
        self.update(|machine| either!(machine, inner => inner.reset()));
    }

    pub fn state(&self) -> BreakerState {
        self.update(|machine| either!(machine, inner => inner.state()))
    }

    /// The state, with no change made and so no event sent.
    pub fn peek(&self) -> BreakerState {
        match &*self.lock() {
            Machine::Circuit(circuit) => circuit.state(),
            Machine::Throttle(throttle) => throttle.recorded_state(),
        }
    }

    /// The event is sent after the lock is released, since a subscriber may read the breaker.
    #[inline]
    fn update<R>(&self, change: impl FnOnce(&mut Machine) -> R) -> R {
        let mut machine = self.lock();
        let before = either!(&*machine, inner => inner.recorded_state());
        let result = change(&mut machine);
        let after = either!(&*machine, inner => inner.recorded_state());
        self.summary.store(machine.summary(), Ordering::Release);
        drop(machine);
        if after != before {
            breakers::changed(self.settled_name(), before, after);
        }
        result
    }

    /// The gauge counts breakers by name, so one that has been reported keeps its name.
    fn settled_name(&self) -> Name {
        *self.name.get_or_init(|| Name::Given("breaker"))
    }

    /// No user code runs under the lock, so a poisoned one still holds a sound state.
    fn lock(&self) -> MutexGuard<'_, Machine> {
        self.machine.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(feature = "metrics")]
impl Drop for Shared {
    fn drop(&mut self) {
        let machine = self.machine.get_mut().unwrap_or_else(PoisonError::into_inner);
        let state = either!(machine, inner => inner.recorded_state());
        breakers::dropped(self.settled_name(), state);
    }
}
