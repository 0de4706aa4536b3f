//! State shared between calls, which keeps retries from making an outage worse.
//!
//! A guard has a `const` constructor, so its state is an `Arc` made at first need. What a call
//! owes a guard, such as a place or a token, holds a clone of that `Arc`, and is given back on drop.

mod breaker;
mod budget;
mod bulkhead;
mod hedge;
mod latencies;
#[cfg(test)]
mod models;
pub(crate) mod pacer;
pub(crate) mod per_key;

pub(crate) use breaker::Health;
#[cfg(feature = "serde")]
pub(crate) use breaker::Rule;
pub use breaker::{Admission, BreakerState, CircuitBreaker, Permit};
pub use budget::{Budget, Token};
pub use bulkhead::{Bulkhead, Place};
pub use hedge::Hedge;
pub(crate) use hedge::HedgedAttempt;
pub use pacer::Pacer;
pub use per_key::{Keyed, PerKey};

/// The unit tests of this crate are loom models, which need loom's types.
mod sync {
    #[cfg(test)]
    pub use loom::sync::{Mutex, MutexGuard, atomic};
    #[cfg(not(test))]
    pub use std::sync::{Mutex, MutexGuard, atomic};
}
