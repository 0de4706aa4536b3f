//! One call of a retried function, as the generated loop sees it.
//!
//! The loop reports each [`Failure`] to the call's [`Progress`], lets the guards review the
//! resulting [`Decision`], and then waits or stops as told. Nothing here does I/O, and sync and
//! async loops drive the same code.

mod deadlines;
mod decision;
mod failure;
mod progress;

use core::borrow::BorrowMut;

pub use deadlines::Deadlines;
pub use failure::{Cause, Failure};
pub use progress::Progress;
pub(crate) use progress::Stop;

use crate::events::Name;
use crate::{Policy, RetryError};

/// Holds nothing until the first failure, so a call that succeeds pays for one empty `Option`.
pub struct Call<Slot>(Option<Slot>);

pub type SyncCall = Call<Progress>;

/// Boxed where possible, since a future is as large as its largest state.
#[cfg(feature = "std")]
pub type AsyncCall = Call<std::boxed::Box<Progress>>;
#[cfg(not(feature = "std"))]
pub type AsyncCall = Call<Progress>;

impl<Slot: BorrowMut<Progress> + From<Progress>> Call<Slot> {
    #[inline]
    pub fn begin(name: &'static str) -> Self {
        crate::events::called(Name(name));
        Self(None)
    }

    /// The call's progress, started by the first failure.
    #[cold]
    #[inline]
    pub fn progress(
        &mut self,
        name: &'static str,
        policy: Policy,
        deadlines: Deadlines,
    ) -> &mut Progress {
        self.0
            .get_or_insert_with(|| Progress::new(Name(name), policy, deadlines).into())
            .borrow_mut()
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
        self.0.as_ref().is_some_and(|progress| progress.borrow().deadlines.of_call().has_passed())
    }

    #[inline]
    pub fn succeeded(&mut self) {
        if let Some(progress) = &mut self.0 {
            progress.borrow_mut().finished = true;
        }
    }
}
