//! Closed, open and half-open: the states of the consecutive and failure-rate rules.

use std::time::Duration;

use super::tally::Tally;
use super::{BreakerState, Health};
use crate::clock::Moment;

/// How long a probe holds its place under a zero cool-down, which would let every caller through.
const ZERO_COOL_DOWN_LEASE: Duration = Duration::from_secs(1);

/// What a call was admitted as.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    /// Counts trips, closings and resets. A result from another epoch is ignored.
    pub epoch: u32,
    /// Which probe of this epoch the call is, if it is one.
    pub probe: Option<u64>,
}

enum Phase {
    Closed,
    Open { until: Moment },
    HalfOpen { probe: u64, held_until: Option<Moment> },
}

pub(super) struct Circuit {
    pub epoch: u32,
    phase: Phase,
    tally: Tally,
    cool_down: Duration,
}

impl Circuit {
    pub fn new(tally: Tally, cool_down: Duration) -> Self {
        Self { epoch: 0, phase: Phase::Closed, tally, cool_down }
    }

    pub fn admit(&mut self) -> Option<Pass> {
        let probe = match self.phase {
            Phase::Closed => return Some(Pass { epoch: self.epoch, probe: None }),
            Phase::Open { until } if until.has_passed() => 0,
            Phase::HalfOpen { probe, held_until } if held_until.is_none_or(Moment::has_passed) => {
                probe + 1
            }
            Phase::Open { .. } | Phase::HalfOpen { .. } => return None,
        };
        let lease = if self.cool_down.is_zero() { ZERO_COOL_DOWN_LEASE } else { self.cool_down };
        self.phase = Phase::HalfOpen { probe, held_until: Some(Moment::now().after(lease)) };
        Some(Pass { epoch: self.epoch, probe: Some(probe) })
    }

    /// Takes a call's outcome. `None` is a call that learnt nothing about the dependency.
    pub fn settle(&mut self, pass: Pass, health: Option<Health>) {
        if pass.epoch != self.epoch {
            return;
        }
        match (&mut self.phase, health) {
            (Phase::Closed, Some(Health::Answering)) => self.tally.add_success(),
            (Phase::Closed, Some(Health::Failing)) if self.tally.trips_on_failure() => self.trip(),
            // A probe that outlived its lease still counts. Otherwise a dependency that is slower
            // than the cool-down could never close the circuit.
            (Phase::HalfOpen { .. }, Some(Health::Answering)) => self.reset(),
            (Phase::HalfOpen { .. }, Some(Health::Failing)) => self.trip(),
            (Phase::HalfOpen { probe, held_until }, None) if pass.probe == Some(*probe) => {
                *held_until = None;
            }
            _ => {}
        }
    }

    pub fn reset(&mut self) {
        self.enter(Phase::Closed);
    }

    fn trip(&mut self) {
        self.enter(Phase::Open { until: Moment::now().after(self.cool_down) });
    }

    fn enter(&mut self, phase: Phase) {
        self.phase = phase;
        self.epoch = self.epoch.wrapping_add(1);
        self.tally.clear();
    }

    /// The state as of the last change. It reads no clock.
    pub fn recorded_state(&self) -> BreakerState {
        match self.phase {
            Phase::Closed => BreakerState::Closed,
            Phase::Open { .. } => BreakerState::Open,
            Phase::HalfOpen { .. } => BreakerState::HalfOpen,
        }
    }

    pub fn state(&self) -> BreakerState {
        match self.phase {
            Phase::Open { until } if until.has_passed() => BreakerState::HalfOpen,
            _ => self.recorded_state(),
        }
    }

    pub fn counts_successes(&self) -> bool {
        matches!(self.phase, Phase::Closed) && self.tally.counts_successes()
    }
}
