//! Everything that generated code calls. It is not public API, and changes with the macros, whose
//! version this crate pins.
#![expect(clippy::unused_self, reason = "the receiver's type is what chooses the method")]

mod field;
mod filter;
mod inspect;
pub(crate) mod outcome;
mod replay;
mod sight;
mod trust;
mod values;

pub use core::any::type_name;
pub use core::clone::Clone;
pub use core::convert::Into;
pub use core::error::Error;
pub use core::future::Future;
pub use core::ops::ControlFlow::{Break, Continue};
pub use core::option::Option::{self, None, Some};
pub use core::pin::pin;
pub use core::primitive::{bool, f64, str};
pub use core::result::Result::{Err, Ok};
pub use core::time::Duration;

#[cfg(feature = "std")]
pub use inventory;

pub use self::field::Field;
pub use self::filter::{named, test};
pub use self::inspect::{Borrowed, Plain, Static, inspect};
pub use self::outcome::{HoldsRetryError, Shape, hook_ran, never, once, shape};
pub use self::replay::{Argument, Target, fields};
pub use self::values::{
    AttemptCount, IntoSchedule, error_text, guard, is_shared, is_static, policy,
};
pub use crate::attempt::{first_attempt, next_attempt};
pub use crate::call::{
    AsyncCall, Cause, Deadlines, Failure, Next, Plan, Step, out_of_line, run_blocking, run_plain,
    settle,
};
pub use crate::classify::{Chain, Foreign, Registration};
#[cfg(feature = "std")]
pub use crate::guards::{Permit, Place, Token};
#[cfg(feature = "metrics")]
pub use crate::observe::called;
#[cfg(feature = "std")]
pub use crate::time::{block, sleep, within};
pub use crate::time::{own_async_sleep_runs, own_sleep_runs};
pub use crate::{Backoff, Policy, Verdict};
#[cfg(feature = "std")]
pub use crate::{Budget, Bulkhead, CircuitBreaker};
