//! What is drawn for one call, and for the guards that a scenario's calls share.

use std::time::Duration;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use retry_runtime::{Budget, Bulkhead, CircuitBreaker};
use retry_tests::script::{millis, secs};

use crate::service::Reply;

/// Longer than a scenario's calls take, so that only a pause ends it.
pub const COOL_DOWN: Duration = secs(3600);

pub fn pick<T: Copy>(random: &mut SmallRng, choices: &[T]) -> T {
    *choices.choose(random).unwrap()
}

/// `functions.rs` has how each is written.
#[derive(Clone, Copy, Debug)]
pub enum Filter {
    Absent,
    Any,
    Transient,
    NotApplied,
    Named,
    Except,
    When,
}

impl Filter {
    const ALL: [Self; 7] = [
        Self::Absent,
        Self::Any,
        Self::Transient,
        Self::NotApplied,
        Self::Named,
        Self::Except,
        Self::When,
    ];

    pub fn retries(self, reply: Reply) -> bool {
        use Reply::{Denied, Hang, Refused, Reset, Strange};

        let retried: &[Reply] = match self {
            Self::Absent => &[Refused, Reset, Strange, Hang],
            Self::Any => &[Refused, Reset, Denied, Strange, Hang],
            Self::Transient => &[Refused, Reset, Hang],
            Self::NotApplied => &[Refused],
            Self::Named => &[Refused, Hang],
            Self::Except => &[Refused, Strange],
            Self::When => &[Refused, Denied, Strange],
        };
        reply == Reply::NotReady || retried.contains(&reply)
    }
}

/// Each of these has an expansion of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extras {
    Nothing,
    Until,
    UntilAndHooks,
}

#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub filter: Filter,
    pub extras: Extras,
    pub max_attempts: u32,
    pub wait: Duration,
    pub max_elapsed: Option<Duration>,
    pub attempt_timeout: Option<Duration>,
    pub total_timeout: Option<Duration>,
    pub hook_panics: bool,
    pub cancel_after: Duration,
}

impl Setup {
    pub fn draw(random: &mut SmallRng, can_time_out: bool) -> Self {
        let mut limit = |applies: bool| {
            let limits = [0, 700, 1000, 1000, 2500, 2500].map(millis);
            Some(pick(random, &limits)).filter(|_| applies && pick(random, &[true, false]))
        };
        Self {
            max_elapsed: limit(true),
            attempt_timeout: limit(can_time_out),
            total_timeout: limit(can_time_out),
            filter: pick(random, &Filter::ALL),
            extras: pick(random, &[Extras::Nothing, Extras::Until, Extras::UntilAndHooks]),
            max_attempts: pick(random, &[1, 2, 3, 6]),
            wait: millis(pick(random, &[0, 500, 1000])),
            hook_panics: pick(random, &[true, false, false, false, false]),
            cancel_after: millis(pick(random, &[100, 1200, 30_000, 30_000, 30_000])),
        }
    }

    pub fn has_time(&self) -> bool {
        ![self.attempt_timeout, self.total_timeout].contains(&Some(Duration::ZERO))
    }
}

#[derive(Debug)]
pub struct Guards {
    pub failures_to_open: u32,
    pub breaker: Option<CircuitBreaker>,
    pub budget: Option<Budget>,
    pub bulkhead: Option<Bulkhead>,
}

impl Guards {
    /// Nothing refills the budget, so that every token can be accounted for.
    pub fn draw(random: &mut SmallRng) -> Self {
        let (failures_to_open, tokens) = (pick(random, &[1, 2, 3]), pick(random, &[0, 3, 100]));
        let mut is_set = || pick(random, &[true, true, false]);
        Self {
            failures_to_open,
            breaker: is_set().then(|| CircuitBreaker::consecutive(failures_to_open, COOL_DOWN)),
            budget: is_set().then(|| Budget::new(tokens, 0.0).refill_every(Duration::MAX)),
            bulkhead: is_set().then(|| Bulkhead::new(1)),
        }
    }
}
