//! The attempts since the last cut.

use std::collections::VecDeque;

use crate::clock::Moment;

/// How many attempts' times are kept.
const REMEMBERED: usize = 512;

/// What the rule needs to know of an attempt when its answer comes.
#[derive(Clone, Copy)]
pub(crate) struct Sent {
    pub(super) began: Moment,
    /// How many cuts came before it.
    pub(super) round: u32,
    /// How many attempts came before it in that round.
    pub(super) place: u32,
    pub(super) rate: f64,
}

impl Sent {
    pub fn unpaced(began: Moment) -> Self {
        Self { began, round: 0, place: 0, rate: f64::INFINITY }
    }

    pub fn is_paced(self) -> bool {
        self.round > 0
    }
}

pub(super) struct Round {
    pub number: u32,
    pub successes: u32,
    /// Whether nothing says that the server accepts attempts again.
    pub is_probing: bool,
    sent: u32,
    latest: VecDeque<Moment>,
}

impl Round {
    pub fn new(number: u32, is_probing: bool) -> Self {
        Self { number, successes: 0, is_probing, sent: 0, latest: VecDeque::new() }
    }

    pub fn sent(&self) -> u32 {
        self.sent
    }

    pub fn send(&mut self, now: Moment, rate: f64) -> Sent {
        if self.latest.len() == REMEMBERED {
            self.latest.pop_front();
        }
        self.latest.push_back(now);
        let place = self.sent;
        self.sent = place.saturating_add(1);
        Sent { began: now, round: self.number, place, rate }
    }

    /// The place and the time of each attempt before this one that is remembered, latest first.
    pub fn before(&self, attempt: Sent) -> impl Iterator<Item = (u32, Moment)> {
        let latest_first = (0..self.sent).rev().zip(self.latest.iter().rev().copied());
        latest_first.skip_while(move |(place, _)| *place >= attempt.place)
    }

    /// From 1 to 1.2, by round. Rounds of equal length would refuse the same worker each time, or
    /// keep two processes in step.
    pub fn dither(&self) -> f64 {
        1.0 + 0.2 * (f64::from(self.number.saturating_sub(1)) * 0.618).fract()
    }
}
