//! A breaker's state behind its lock, with a summary that healthy calls read without taking it.

use std::boxed::Box;
use std::sync::{OnceLock, PoisonError};

use super::adaptive::Throttle;
use super::circuit::{Circuit, Pass};
use super::summary::Summary;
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

impl Machine {
    fn summary(&self) -> Summary {
        let is_closed = either!(self, inner => inner.recorded_state()) == BreakerState::Closed;
        let successes_that_matter = match self {
            Self::Circuit(circuit) => Some(circuit.successes_that_matter()),
            Self::Throttle(_) => None,
        };
        Summary::new(either!(self, inner => inner.epoch), is_closed, successes_that_matter)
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
            summary: AtomicU64::new(machine.summary().0),
            machine: Mutex::new(machine),
            name: name.map_or_else(OnceLock::new, |name| Name::Given(name).into()),
        }
    }

    #[inline]
    pub fn summary(&self) -> Summary {
        Summary(self.summary.load(Ordering::Acquire))
    }

    pub fn admit(&self) -> Option<Pass> {
        self.update(|machine| either!(machine, inner => inner.admit()))
    }

    pub fn settle(&self, pass: Pass, health: Option<Health>) {
        self.update(|machine| either!(machine, inner => inner.settle(pass, health)));
    }

    /// The success of a call that was admitted in `epoch`, and is not a probe.
    #[inline]
    pub fn succeeded(&self, epoch: u32) {
        let count_down = |word| {
            let summary = Summary(word);
            let counts = !summary.needs_lock()
                && summary.epoch() == epoch
                && summary.successes_that_matter() > 0;
            counts.then(|| word - 1)
        };
        let counted = self.summary.fetch_update(Ordering::AcqRel, Ordering::Acquire, count_down);
        if counted.is_err_and(|word| Summary(word).needs_lock()) {
            self.settle(Pass { epoch, probe: None }, Some(Health::Answering));
        }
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
        let summary = Summary(self.summary.fetch_or(Summary::NEEDS_LOCK.into(), Ordering::AcqRel));
        if let Machine::Circuit(circuit) = &mut *machine {
            circuit
                .add_successes(circuit.successes_that_matter() - summary.successes_that_matter());
        }
        let before = either!(&*machine, inner => inner.recorded_state());
        let result = change(&mut machine);
        let after = either!(&*machine, inner => inner.recorded_state());
        self.summary.store(machine.summary().0, Ordering::Release);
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
