//! What differs between an operating system and `wasm32-unknown-unknown`, where std's clocks,
//! sleeps and process id all panic.

#[cfg_attr(all(target_family = "wasm", target_os = "unknown"), path = "web.rs")]
#[cfg_attr(not(all(target_family = "wasm", target_os = "unknown")), path = "native.rs")]
mod target;

use std::time::Duration;

pub(crate) use target::{Instant, elapse, now, process_salt};

pub(crate) fn since_unix_epoch() -> Duration {
    target::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// A wait that the target can block a thread for.
#[diagnostic::on_unimplemented(
    message = "a sync function cannot wait on wasm32-unknown-unknown",
    label = "this would panic at the first retry",
    note = "make the function `async`, or pass `sleep = ..` a way to wait"
)]
pub trait BlockingWait {
    fn block(self);
}
