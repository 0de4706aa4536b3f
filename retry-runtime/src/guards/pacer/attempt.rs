//! What a pacer knows of an attempt: before its turn, once it is sent, and if it is refused.

use std::time::Duration;

use crate::clock::Moment;

#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub cost: u32,
    /// How many attempts in a row the call has failed.
    pub failures: u32,
    /// Whether the call has no attempt after this one.
    pub is_last: bool,
    /// The nearer of the call's time limits.
    pub limit: Moment,
    /// The call ends sooner than wait out a longer hint.
    pub longest_hint: Duration,
}

#[derive(Clone, Copy)]
pub(crate) struct Sent {
    pub began: Moment,
    pub cost: u32,
    /// How many cuts came before it.
    pub(super) cuts: u32,
    /// The learnt rate at the time.
    pub(super) rate: f64,
}

impl Sent {
    pub fn unpaced(began: Moment, cost: u32) -> Self {
        Self { began, cost, cuts: 0, rate: f64::INFINITY }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Refusal {
    pub sent: Sent,
    pub at: Moment,
    pub is_throttled: bool,
    pub hint: Option<Duration>,
    /// How many attempts in a row the call has failed, with this one, and whether that is all.
    pub failures: u32,
    pub is_last: bool,
    /// Whether the call's events are all at DEBUG.
    pub is_quiet: bool,
}

/// The cost of the attempts that the server accepted, and the time that they took.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub accepted: f64,
    pub seconds: f64,
}

pub(super) fn seconds(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
}
