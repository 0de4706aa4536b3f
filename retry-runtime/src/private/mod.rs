//! Everything that generated code calls. It is not public API, and changes with the macros, whose
//! version this crate pins.
#![expect(clippy::unused_self, reason = "the receiver's type is what chooses the method")]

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
mod named;
mod outcome;
mod replay;
mod schedule;
mod scopes;
mod sight;
#[cfg_attr(not(feature = "std"), path = "site_absent.rs")]
mod site;
mod start;
mod text;
mod values;

#[cfg(feature = "std")]
pub use inventory;

pub use self::field::Field;
pub use self::filter::{Sought, pattern};
pub use self::guards::{guard, is_static};
pub use self::inspect::{Borrowed, Plain, Static, inspect, inspect_inferred, inspect_or_skip};
pub use self::named::named;
pub use self::outcome::HoldsRetryError;
pub use self::replay::{Argument, Target, fields};
pub use self::schedule::IntoSchedule;
pub use self::scopes::{hook_output, hook_ran, never, once};
pub use self::sight::{on, on_any, unless_permanent};
pub use self::site::*;
pub use self::start::{awaiting, blocking};
pub use self::text::{Text, logged};
pub use self::values::value;
pub use crate::classify::{Chain, Foreign, Registration};
pub use crate::engine::{Call, Plan, Settings};
