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

    pub fn add_successes(&mut self, count: u32) {
        match self {
            Self::Run { .. } if count == 0 => {}
            Self::Run { failures, .. } => *failures = 0,
            Self::Window(window) => window.slide(count),
        }
    }

    /// After this many successes in a row, more of them change nothing.
    pub fn successes_that_matter(&self) -> u32 {
        match self {
            Self::Run { failures, .. } => (*failures).min(1),
            Self::Window(window) => {
                let since_failure = window.calls - window.failed.back().unwrap_or(&0);
                window.length.saturating_sub(since_failure.try_into().unwrap_or(u32::MAX))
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
    fn slide(&mut self, calls: u32) {
        self.calls += u64::from(calls);
        let expired =
            self.failed.partition_point(|call| call + u64::from(self.length) <= self.calls);
        self.failed.drain(..expired);
    }

    #[expect(clippy::cast_precision_loss, reason = "both counts fit in 32 bits")]
    fn trips_on_failure(&mut self) -> bool {
        self.slide(1);
        self.failed.push_back(self.calls);
        let seen = self.calls.min(self.length.into());
        seen >= u64::from(self.min_calls) && self.failed.len() as f64 / seen as f64 >= self.rate
    }
}
