//! The fault of one of a sweep's runs.

use std::collections::BTreeMap;
use std::fmt;

use super::Fault;
use super::record::Record;

/// A function recovers after this many faults in one outermost call, since that may have no limit.
pub(super) const MOST_FAULTS_A_CALL: u32 = 1000;
/// For a scenario that itself goes on calling until it succeeds.
const MOST_FAULTS_A_RUN: u32 = 10 * MOST_FAULTS_A_CALL;

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub function: &'static str,
    pub extent: Extent,
    pub fault: Fault,
    /// Whether a lost reply shows as a timeout, and not as a reset connection.
    pub is_timeout: bool,
}

/// Which of a function's attempts fail. Calls and attempts count from 1.
#[derive(Clone, Copy)]
pub(super) enum Extent {
    Attempt { call: u32, attempt: u32 },
    Call(u32),
    Always,
}

pub(super) struct Trial {
    target: Target,
    pub delivered: u32,
    by_outermost_call: BTreeMap<usize, u32>,
}

impl Trial {
    pub fn new(target: Target) -> Self {
        Self { target, delivered: 0, by_outermost_call: BTreeMap::new() }
    }

    pub fn gives_timeouts(&self) -> bool {
        self.target.is_timeout
    }

    pub fn draw(&mut self, record: &Record) -> Option<Fault> {
        let is_within = match self.target.extent {
            // A hedged copy belongs to the same attempt, and is spared.
            Extent::Attempt { call, attempt } => {
                (record.number, record.attempts, self.delivered) == (call, attempt, 0)
            }
            Extent::Call(call) => record.number == call,
            Extent::Always => true,
        };
        if !is_within || record.function != self.target.function {
            return None;
        }
        let in_call = self.by_outermost_call.entry(record.outermost).or_default();
        if *in_call == MOST_FAULTS_A_CALL || self.delivered == MOST_FAULTS_A_RUN {
            return None;
        }
        *in_call += 1;
        self.delivered += 1;
        Some(self.target.fault)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { function, extent, fault, is_timeout } = self;
        let form = if *is_timeout { ", as a timeout," } else { "" };
        write!(formatter, "`Fault::{fault:?}`{form} in ")?;
        match extent {
            Extent::Attempt { call, attempt } => {
                write!(formatter, "attempt {attempt} of call {call}")
            }
            Extent::Call(call) => write!(formatter, "every attempt of call {call}"),
            Extent::Always => formatter.write_str("every call"),
        }?;
        write!(formatter, " of `{function}`")
    }
}
