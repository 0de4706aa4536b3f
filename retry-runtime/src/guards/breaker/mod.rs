//! The circuit breaker, as its owner sees it.

mod adaptive;
mod circuit;
mod permit;
mod recovery;
mod shared;
mod tally;

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub use permit::{Admission, Permit};
use shared::Shared;

use super::per_key::{Concern, Keyed};
pub use crate::observe::breakers::BreakerState;

/// Stops calling a dependency that keeps failing, and finds out when it is back.
///
/// A call is one failure if it ends on a timeout, a transient error or an error that its filter would
/// retry, or is dropped or panics after one. So is every run of 10 failed attempts in a long call.
/// While the breaker is open, calls return
/// [`RetryError::CircuitOpen`](crate::RetryError::CircuitOpen) without running or waiting. After
/// the cool-down, one call runs one attempt as a probe. Clones share their state.
///
/// ```
/// use retry_runtime::{BreakerState, CircuitBreaker, retry};
/// use std::{io, time::Duration};
///
/// static SEARCH: CircuitBreaker = CircuitBreaker::consecutive(2, Duration::from_secs(30));
///
/// #[retry(breaker = SEARCH, backoff = "none")]
/// fn search() -> io::Result<String> {
///     Err(io::ErrorKind::ConnectionRefused.into())
/// }
///
/// assert!(search().is_err() && search().is_err());
/// assert_eq!(SEARCH.state(), BreakerState::Open);
/// ```
pub struct CircuitBreaker {
    pub(crate) rule: Rule,
    name: Option<&'static str>,
    shared: OnceLock<Arc<Shared>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rule {
    Consecutive { failures: u32, cool_down: Duration },
    FailureRate { rate: f64, window: u32, min_calls: u32, cool_down: Duration },
    Adaptive { multiplier: f64, window: Duration, min_calls: u32 },
}

/// What a call's last attempt says about the dependency.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Health {
    Answering,
    Failing,
}

impl CircuitBreaker {
    const fn new(rule: Rule) -> Self {
        Self { rule, name: None, shared: OnceLock::new() }
    }

    /// Opens after `failures` failed calls in a row. 0 acts as 1.
    #[must_use]
    pub const fn consecutive(failures: u32, cool_down: Duration) -> Self {
        Self::new(Rule::Consecutive { failures: clamp(failures, u32::MAX), cool_down })
    }

    /// Opens when a failure brings the failed share of the last `window` calls up to `rate`, once
    /// `min_calls` have been seen.
    ///
    /// `rate` is clamped to `0.0..=1.0`, with NaN as 1, and `min_calls` to `1..=window`.
    #[must_use]
    pub const fn failure_rate(rate: f64, window: u32, min_calls: u32, cool_down: Duration) -> Self {
        let window = clamp(window, u32::MAX);
        Self::new(Rule::FailureRate {
            rate: rate.min(1.0).max(0.0),
            window,
            min_calls: clamp(min_calls, window),
            cool_down,
        })
    }

    /// Never opens fully, but refuses each call with probability
    /// `(requests - multiplier * accepts) / (requests + 1)`, counted over the last `window`, once
    /// that holds `min_calls` requests. Refused calls count as requests.
    ///
    /// With the usual `multiplier` of 2, shedding begins when half of the calls fail. Anything
    /// under 1, or NaN, acts as 1.
    ///
    /// Once the calls that it sends are succeeding again it lets more through each second, and
    /// within 30 s it refuses none, however long the `window`.
    #[must_use]
    pub const fn adaptive(multiplier: f64, window: Duration, min_calls: u32) -> Self {
        Self::new(Rule::Adaptive {
            multiplier: multiplier.max(1.0).min(f64::MAX),
            window,
            min_calls,
        })
    }

    /// Sets the name in this breaker's events. The default is the name of the first function to
    /// fail through it.
    #[must_use]
    pub const fn named(mut self, name: &'static str) -> Self {
        self.name = Some(name);
        self
    }

    /// The current state. Reading it uses up no probe.
    #[must_use]
    pub fn state(&self) -> BreakerState {
        self.shared.get().map_or(BreakerState::Closed, |shared| shared.state())
    }

    /// Closes the breaker and forgets its history, including the calls now in flight.
    pub fn reset(&self) {
        self.shared().reset();
    }

    pub(crate) fn has_settings_of(&self, other: &Self) -> bool {
        (self.rule, self.name) == (other.rule, other.name)
    }

    fn shared(&self) -> &Arc<Shared> {
        self.shared.get_or_init(|| Arc::new(Shared::new(self.rule, self.name)))
    }
}

const fn clamp(count: u32, most: u32) -> u32 {
    match count {
        0 => 1,
        _ if count > most => most,
        _ => count,
    }
}

impl Keyed for CircuitBreaker {
    fn unused_twin(&self) -> Self {
        Self { shared: OnceLock::new(), ..*self }
    }

    fn concern(&self) -> Concern {
        match self.shared.get().map_or(BreakerState::Closed, |shared| shared.peek()) {
            BreakerState::Closed => Concern::Healthy,
            BreakerState::HalfOpen => Concern::Strained,
            BreakerState::Open | BreakerState::Shedding => Concern::Refusing,
        }
    }
}

impl Clone for CircuitBreaker {
    fn clone(&self) -> Self {
        Self { shared: Arc::clone(self.shared()).into(), ..*self }
    }
}

impl fmt::Debug for CircuitBreaker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("CircuitBreaker")
            .field("rule", &self.rule)
            .field("state", &self.state())
            .finish_non_exhaustive()
    }
}
