//! Everything that generated code calls. It is not public API, and changes with the macros, whose
//! version this crate pins.
#![expect(clippy::unused_self, reason = "the receiver's type is what chooses the method")]

mod class_in_anyhow;
#[cfg_attr(not(feature = "test-util"), path = "faults_absent.rs")]
mod faults;
mod field;
mod filter;
mod filter_bounds;
mod guards;
#[cfg(feature = "std")]
mod hedging;
mod inference;
mod inspect;
mod inspected;
mod lifetime;
mod needs;
mod outcome;
mod replay;
mod reports;
mod schedule;
mod scopes;
#[cfg_attr(not(feature = "std"), path = "site_absent.rs")]
mod site;
mod text;
mod values;

pub use core::option::Option::{None, Some};
pub use core::result::Result::{Err, Ok};
pub use core::time::Duration;

#[cfg(feature = "std")]
pub use inventory;

pub use self::field::Field;
pub use self::filter::{Sought, pattern};
pub use self::guards::{guard, is_static, static_guard};
pub use self::inspect::{inspect, inspect_if_readable};
pub use self::lifetime::{Borrowed, Plain, Static, named};
pub use self::outcome::{HoldsRetryError, returns};
pub use self::replay::{Argument, Target, fields};
pub use self::reports::{NoDowncast, if_report};
pub use self::schedule::IntoSchedule;
pub use self::scopes::{hook_output, hook_ran, never, once};
pub use self::site::*;
pub use self::text::{Text, logged};
pub use self::values::value;
pub use crate::backoff::{Backoff, Policy};
pub use crate::classify::{Chain, Foreign, Registration, Verdict};
pub use crate::engine::{Call, Match, Plan, Settings};
#[cfg(feature = "std")]
pub use crate::guards::{Budget, Bulkhead, CircuitBreaker, Hedge, Pacer};
#[cfg(feature = "std")]
pub use crate::shared_settings::Retry;
