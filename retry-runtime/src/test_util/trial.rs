//! The fault of one of a sweep's runs.

use std::collections::BTreeMap;
use std::fmt;

use super::Fault;
use super::record::{CallName, Record};

/// A function recovers after this many faults in one outermost call, since that may have no limit.
pub(super) const MOST_FAULTS_A_CALL: u32 = 1000;
/// For a scenario that itself goes on calling until it succeeds.
const MOST_FAULTS_A_RUN: u32 = 10 * MOST_FAULTS_A_CALL;

#[derive(Clone)]
pub(super) struct Target {
    pub name: CallName,
    /// Which of its function's calls it is. An HTTP call's path may hold an id that differs in each
    /// run, so it is found by this.
    pub number: u32,
    pub extent: Extent,
    pub fault: Fault,
    /// Whether a lost reply shows as a timeout, and not as a reset connection.
    pub is_timeout: bool,
}

/// Which attempts fail: one of the call's, counted from 1, all of them, or those of every call with
/// its name too.
#[derive(Clone, Copy)]
pub(super) enum Extent {
    Attempt(u32),
    Call,
    Always,
}

pub(super) struct Trial {
    pub target: Target,
    pub delivered: u32,
    by_outermost_call: BTreeMap<usize, u32>,
}

impl Trial {
    pub fn new(target: Target) -> Self {
        Self { target, delivered: 0, by_outermost_call: BTreeMap::new() }
    }

    pub fn draw(&mut self, record: &Record) -> Option<Fault> {
        let Target { name, number, extent, .. } = &mut self.target;
        let is_the_call = (record.name.function, record.number) == (name.function, *number);
        if is_the_call {
            name.clone_from(&record.name);
        }
        let is_within = match *extent {
            // A hedged copy belongs to the same attempt, and is spared.
            Extent::Attempt(attempt) => {
                is_the_call && (record.attempts, self.delivered) == (attempt, 0)
            }
            Extent::Call => is_the_call,
            Extent::Always => record.name == *name,
        };
        if !is_within {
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
        let Self { name, number, extent, fault, is_timeout } = self;
        let form = if *is_timeout { ", as a timeout," } else { "" };
        write!(formatter, "`Fault::{fault:?}`{form} in ")?;
        match extent {
            Extent::Attempt(attempt) => write!(formatter, "attempt {attempt} of call {number}"),
            Extent::Call => write!(formatter, "every attempt of call {number}"),
            Extent::Always => formatter.write_str("every call"),
        }?;
        write!(formatter, " of `{name}`")
    }
}
