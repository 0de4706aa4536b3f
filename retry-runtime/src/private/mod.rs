//! Everything that generated code calls. It is not public API, and changes with the macros, whose
//! version this crate pins.
#![expect(clippy::unused_self, reason = "the receiver's type is what chooses the method")]

mod examined;
mod field;
mod filter;
mod guards;
mod inspect;
mod outcome;
mod replay;
mod schedule;
mod scopes;
mod sight;
mod start;
mod trust;
mod unstated;
mod values;

#[cfg(feature = "std")]
pub use inventory;

pub use self::field::Field;
pub use self::filter::Sought;
pub use self::guards::{guard, is_static};
pub use self::inspect::{Borrowed, Plain, Static, inspect};
pub use self::outcome::HoldsRetryError;
pub use self::replay::{Argument, Target, fields};
pub use self::schedule::IntoSchedule;
pub use self::scopes::{hook_output, hook_ran, never, once};
pub use self::start::{awaiting, blocking};
pub use self::unstated::{Stated, inferred};
pub use self::values::value;
pub use crate::classify::{Chain, Foreign, Registration};
pub use crate::drive::{Reply, Step};
