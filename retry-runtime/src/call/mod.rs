//! One call of a retried function, as the generated loop sees it.
//!
//! The loop reports each [`Failure`] to the call's [`Progress`], lets the guards review the
//! resulting [`Decision`], and then waits or stops as told. Nothing here does I/O, and sync and
//! async loops drive the same code. Optimised builds inline the decision, since most of it folds
//! away for a given function.

mod blocking;
mod deadlines;
mod decision;
mod failure;
mod plain;
mod progress;

use core::borrow::BorrowMut;

pub use blocking::{Next, Step, out_of_line, run_blocking};
pub use deadlines::Deadlines;
use decision::Decision;
pub use failure::{Cause, Failure};
pub use plain::{run_plain, settle};
use progress::OwnWaits;
pub(crate) use progress::Stop;
pub use progress::{Plan, Progress};

use crate::RetryError;

/// Holds nothing until the first failure, so a call that succeeds pays for one empty `Option`.
pub struct Call<Slot>(Option<Slot>);

/// Boxed where possible, since a future is as large as its largest state.
#[cfg(feature = "std")]
pub type AsyncCall = Call<std::boxed::Box<Progress>>;
#[cfg(not(feature = "std"))]
pub type AsyncCall = Call<Progress>;

impl<Slot: BorrowMut<Progress> + From<Progress>> Call<Slot> {
    #[inline]
    #[allow(clippy::new_without_default, reason = "only generated code makes one")]
    pub fn new() -> Self {
        Self(None)
    }

    /// What should follow this failure. The first one starts the call's progress from `plan`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn failed(
        &mut self,
        plan: Plan,
        failure: Failure,
        own_waits: OwnWaits<'_>,
    ) -> Decision<'_> {
        let progress = self.0.get_or_insert_with(|| Progress::new(plan).into());
        progress.borrow_mut().failed(failure, own_waits)
    }

    /// The error that stands in for an attempt which gave none.
    #[cold]
    pub fn error_for(&self, cause: Cause) -> RetryError {
        let ran_before = self.0.as_ref().is_some_and(|progress| progress.borrow().body_ran);
        cause.to_error(ran_before)
    }

    /// Whether the total timeout ran out during a wait. The first attempt is never too late.
    #[cfg(feature = "std")]
    #[inline]
    pub fn is_too_late(&self) -> bool {
        self.0
            .as_ref()
            .is_some_and(|progress| progress.borrow().plan.deadlines.of_call().has_passed())
    }

    /// Ends a call that was not abandoned.
    #[inline]
    pub fn finish(&mut self) {
        if let Some(progress) = &mut self.0 {
            progress.borrow_mut().finished = true;
        }
    }
}
