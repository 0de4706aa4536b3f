//! The nearest timeout of the enclosing calls.

use std::cell::Cell;

use super::task::{self, Task};
use crate::clock::Moment;

std::thread_local! {
    static LIMIT: Cell<(Moment, Task)> = const { Cell::new((Moment::NEVER, None)) };
}

/// When an enclosing call will cancel the code that is running now.
#[inline]
pub(crate) fn limit() -> Moment {
    let (due, owner) = LIMIT.get();
    if due != Moment::NEVER && owner == task::current() { due } else { Moment::NEVER }
}

/// Runs one poll of work that is cancelled when `due`.
#[inline]
pub(crate) fn within<R>(due: Moment, poll: impl FnOnce() -> R) -> R {
    struct Restore((Moment, Task));

    impl Drop for Restore {
        #[inline]
        fn drop(&mut self) {
            LIMIT.set(self.0);
        }
    }

    let _outer = Restore(LIMIT.replace((due.min(limit()), task::current())));
    poll()
}
