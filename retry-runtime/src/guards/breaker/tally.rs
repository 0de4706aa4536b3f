//! The counts that decide when a closed breaker opens.

use std::collections::VecDeque;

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

    /// Counts a failure, and says whether it opens the breaker.
    pub fn trips_on_failure(&mut self) -> bool {
        match self {
            Self::Run { failures, limit } => {
                *failures += 1;
                failures >= limit
            }
            Self::Window(window) => window.trips_on_failure(),
        }
    }

    pub fn add_success(&mut self) {
        match self {
            Self::Run { failures, .. } => *failures = 0,
            Self::Window(window) => window.slide(),
        }
    }

    /// False once there have been so many successes in a row that one more changes nothing.
    pub fn counts_successes(&self) -> bool {
        match self {
            Self::Run { failures, .. } => *failures > 0,
            Self::Window(window) => {
                window.calls < u64::from(window.length) || !window.failed.is_empty()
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
    fn slide(&mut self) {
        self.calls += 1;
        if self.failed.front().is_some_and(|call| call + u64::from(self.length) <= self.calls) {
            self.failed.pop_front();
        }
    }

    #[expect(clippy::cast_precision_loss, reason = "both counts fit in 32 bits")]
    fn trips_on_failure(&mut self) -> bool {
        self.slide();
        self.failed.push_back(self.calls);
        let seen = self.calls.min(self.length.into());
        seen >= u64::from(self.min_calls) && self.failed.len() as f64 / seen as f64 >= self.rate
    }
}
