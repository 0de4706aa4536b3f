//! What calls that run inside one another know of each other.
//!
//! An attempt counts itself in a thread-local depth while its code is on the stack: throughout if it
//! is sync, and for each poll if it is async. That is all that a success pays. A nested call that
//! gives up leaves [`Notes`] for the attempts around it, and an attempt takes its own with it as it
//! leaves the stack. So nothing is left for another task, or once the outermost call has ended.

mod applied;
mod limit;
mod notes;
mod ran_out;
mod stack;

pub(crate) use limit::{limit, within};
pub(crate) use notes::Notes;
pub(crate) use stack::{
    Scope, collect, has_notes, is_held_back, lend, note_applied, note_applied_from_body,
    note_ran_out, release,
};

/// A sync call can run a whole executor, whose tasks are then above it on the stack without being
/// nested in it. Only tokio says which task is running.
#[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
mod task {
    pub type Task = Option<tokio::task::Id>;
    pub use tokio::task::try_id as current;
}

#[cfg(not(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown")))))]
mod task {
    pub type Task = Option<()>;

    pub fn current() -> Task {
        None
    }
}
