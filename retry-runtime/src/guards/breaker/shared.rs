//! A breaker's state behind its lock, with a summary that healthy calls read without taking it.

use std::boxed::Box;
use std::sync::{OnceLock, PoisonError};

use super::adaptive::Throttle;
use super::circuit::{Circuit, Ticket};
use super::tally::Tally;
use super::{BreakerState, Health, Rule};
use crate::events::{self, Name};
use crate::guards::sync::atomic::{AtomicU64, Ordering};
use crate::guards::sync::{Mutex, MutexGuard};

/// The epoch and two flags, in one word so that they are read together.
#[derive(Clone, Copy)]
pub(super) struct Summary(u64);

impl Summary {
    const OPEN_TO_ALL: u64 = 0b01;
    const QUIET: u64 = 0b10;

    /// The summary of a breaker that has no state yet.
    #[inline]
    pub fn of_unused(rule: &Rule) -> Self {
        Self(match rule {
            Rule::Consecutive { .. } => Self::OPEN_TO_ALL | Self::QUIET,
            Rule::FailureRate { .. } | Rule::Adaptive { .. } => Self::OPEN_TO_ALL,
        })
    }

    #[inline]
    pub fn epoch(self) -> u64 {
        self.0 >> 2
    }

    /// Whether any call may run, without asking under the lock.
    #[inline]
    pub fn admits_all(self) -> bool {
        self.0 & Self::OPEN_TO_ALL != 0
    }

    /// Whether a success may go unreported.
    #[inline]
    pub fn is_quiet(self) -> bool {
        self.0 & Self::QUIET != 0
    }
}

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
        let is_quiet = is_closed && matches!(self, Self::Circuit(circuit) if circuit.is_quiet());
        let flags =
            (u64::from(is_closed) * Summary::OPEN_TO_ALL) | (u64::from(is_quiet) * Summary::QUIET);
        Summary(either!(self, inner => inner.epoch) << 2 | flags)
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
            name: name.map_or_else(OnceLock::new, |name| Name(name).into()),
        }
    }

    #[inline]
    pub fn summary(&self) -> Summary {
        Summary(self.summary.load(Ordering::Acquire))
    }

    pub fn admit(&self) -> Option<Ticket> {
        self.update(|machine| either!(machine, inner => inner.admit()))
    }

    pub fn settle(&self, ticket: Ticket, health: Option<Health>) {
        self.update(|machine| either!(machine, inner => inner.settle(ticket, health)));
    }

    pub fn reset(&self) {
        self.update(|machine| either!(machine, inner => inner.reset()));
    }

    pub fn state(&self) -> BreakerState {
        self.update(|machine| either!(machine, inner => inner.state()))
    }

    /// The event is sent after the lock is released, since a subscriber may read the breaker.
    #[inline]
    fn update<R>(&self, change: impl FnOnce(&mut Machine) -> R) -> R {
        let mut machine = self.lock();
        let before = either!(&*machine, inner => inner.recorded_state());
        let result = change(&mut machine);
        let after = either!(&*machine, inner => inner.recorded_state());
        self.summary.store(machine.summary().0, Ordering::Release);
        drop(machine);
        if after != before {
            events::breaker_changed(self.name.get().copied().unwrap_or(Name("breaker")), after);
        }
        result
    }

    /// No user code runs under the lock, so a poisoned one still holds a sound state.
    fn lock(&self) -> MutexGuard<'_, Machine> {
        self.machine.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
