//! The counts that decide when a closed breaker opens.

use std::collections::VecDeque;

use super::Health;

/// The outcomes of the last `window` calls. A run of `n` failures is a rate of 1 over `n` calls,
/// except that a success clears it.
pub(super) enum Tally {
    Run { failures: u32, limit: u32 },
    Window(Window),
}

pub(super) struct Window {
    rate: f64,
    length: u32,
    min_calls: u32,
    calls: u64,
    /// The numbers of the calls that failed, so that memory follows failures and not `length`.
    failed: VecDeque<u64>,
}

impl Tally {
    pub fn run(limit: u32) -> Self {
        Self::Run { failures: 0, limit }
    }

    pub fn window(rate: f64, length: u32, min_calls: u32) -> Self {
        Self::Window(Window { rate, length, min_calls, calls: 0, failed: VecDeque::new() })
    }

    /// Counts an outcome, and says whether it opens the breaker.
    pub fn trips_on(&mut self, health: Health) -> bool {
        match self {
            Self::Run { failures, limit } => {
                *failures = if health == Health::Failing { *failures + 1 } else { 0 };
                failures >= limit
            }
            Self::Window(window) => window.trips_on(health),
        }
    }

    /// Whether one more success would change nothing, and so need not be counted.
    pub fn is_quiet(&self) -> bool {
        match self {
            Self::Run { failures, .. } => *failures == 0,
            Self::Window(window) => {
                window.failed.is_empty() && window.calls >= window.length.into()
            }
        }
    }

    pub fn clear(&mut self) {
        match self {
            Self::Run { failures, .. } => *failures = 0,
            Self::Window(window) => {
                window.calls = 0;
                window.failed.clear();
            }
        }
    }
}

impl Window {
    #[expect(clippy::cast_precision_loss, reason = "both counts fit in 32 bits")]
    fn trips_on(&mut self, health: Health) -> bool {
        self.calls += 1;
        if self.failed.front().is_some_and(|oldest| oldest + u64::from(self.length) <= self.calls) {
            self.failed.pop_front();
        }
        if health == Health::Answering {
            return false;
        }
        self.failed.push_back(self.calls);
        let seen = self.calls.min(self.length.into());
        seen >= self.min_calls.into() && self.failed.len() as f64 / seen as f64 >= self.rate
    }
}
