//! An attribute that makes a function retry.
#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "std")]
extern crate std;

mod attempt;
mod backoff;
#[doc(hidden)]
mod call;
mod classify;
#[cfg(feature = "serde")]
mod config;
mod delays;
#[doc(hidden)]
mod dispatch;
mod error;
mod events;
#[cfg(feature = "std")]
mod guards;
#[cfg(feature = "http")]
pub mod http;
#[cfg(feature = "std")]
mod platform;
mod policy;
mod random;
#[cfg(feature = "test-util")]
pub mod test_util;
#[doc(hidden)]
mod time;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use attempt::Attempt;
pub use backoff::Backoff;
#[cfg(feature = "std")]
pub use classify::PermanentError;
pub use classify::{Classify, NotApplied, Registered, TransientError, Verdict};
pub use delays::Delays;
pub use error::RetryError;
#[cfg(feature = "std")]
pub use guards::{BreakerState, Budget, Bulkhead, CircuitBreaker};
pub use policy::Policy;
pub use random::seed_jitter;
pub use retry_macros::{Classify, retry};
#[cfg(feature = "std")]
#[doc(no_inline)]
pub use uuid::Uuid;
