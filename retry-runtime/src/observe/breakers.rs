//! A breaker's states, and the event and gauge that report them.

use core::fmt;

use crate::name::Name;

/// What a [`CircuitBreaker`](crate::CircuitBreaker) does with the next call.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum BreakerState {
    /// Calls run.
    Closed,
    /// Calls are refused.
    Open,
    /// The cool-down is over: one call runs as a probe, and the others are refused.
    HalfOpen,
    /// The adaptive rule is refusing a share of calls, and all retries.
    Shedding,
}

impl fmt::Display for BreakerState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Closed => "closed",
            Self::Open => "open",
            Self::HalfOpen => "half-open",
            Self::Shedding => "shedding",
        })
    }
}

#[cold]
#[cfg_attr(not(feature = "metrics"), allow(unused_variables, reason = "only the gauge counts"))]
pub(crate) fn changed(name: Name, before: BreakerState, state: BreakerState) {
    let name = name.as_str();
    #[cfg(feature = "tracing")]
    match state {
        BreakerState::Open | BreakerState::Shedding => {
            tracing::warn!(target: "retry", name, %state, "circuit breaker changed");
        }
        BreakerState::Closed | BreakerState::HalfOpen => {
            tracing::info!(target: "retry", name, %state, "circuit breaker changed");
        }
    }
    #[cfg(feature = "metrics")]
    gauge::count_change(name, before, state);
}

/// A breaker that no longer exists must not hold its name's gauge up.
#[cfg(feature = "metrics")]
pub(crate) fn dropped(name: Name, state: BreakerState) {
    if state != BreakerState::Closed {
        gauge::count_change(name.as_str(), state, BreakerState::Closed);
    }
}

/// Many breakers can bear one name, so its gauge shows the worst of them.
#[cfg(feature = "metrics")]
mod gauge {
    use std::collections::BTreeMap;
    use std::sync::{Mutex, PoisonError};

    use super::BreakerState;

    /// How many breakers are at each level; that of closed ones is not read. They are signed, since
    /// one breaker's changes can arrive out of order.
    type Counts = [isize; 3];

    fn level(state: BreakerState) -> usize {
        match state {
            BreakerState::Closed => 0,
            BreakerState::HalfOpen | BreakerState::Shedding => 1,
            BreakerState::Open => 2,
        }
    }

    fn worst_after(name: &'static str, change: impl FnOnce(&mut Counts)) -> u8 {
        static COUNTS: Mutex<BTreeMap<&str, Counts>> = Mutex::new(BTreeMap::new());

        let mut names = COUNTS.lock().unwrap_or_else(PoisonError::into_inner);
        let counts = names.entry(name).or_default();
        change(counts);
        [2, 1].into_iter().find(|level| counts[usize::from(*level)] > 0).unwrap_or(0)
    }

    pub fn count_change(name: &'static str, before: BreakerState, after: BreakerState) {
        let mut worst = worst_after(name, |counts| {
            counts[level(before)] -= 1;
            counts[level(after)] += 1;
        });
        // The recorder is the user's code, so it runs outside the lock. Looking again keeps a slow
        // thread from leaving an old value on top of a newer one.
        loop {
            metrics::gauge!("retry_breaker_state", "name" => name).set(worst);
            let shown = core::mem::replace(&mut worst, worst_after(name, |_| {}));
            if shown == worst {
                return;
            }
        }
    }
}
