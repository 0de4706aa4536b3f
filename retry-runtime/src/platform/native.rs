//! Clocks and timers on an operating system: tokio's inside a tokio runtime, and std's elsewhere.

use std::time::Duration;
pub use std::time::{Instant, UNIX_EPOCH};

pub fn now() -> Instant {
    // tokio's clock follows `time::pause`, and is std's outside a runtime.
    #[cfg(feature = "tokio")]
    return tokio::time::Instant::now().into_std();
    #[cfg(not(feature = "tokio"))]
    Instant::now()
}

pub fn process_salt() -> u64 {
    // WASI has no processes, and panics when asked for an id.
    if cfg!(target_family = "wasm") { 0 } else { std::process::id().into() }
}

impl super::BlockingWait for Duration {
    #[inline]
    fn block(self) {
        if !self.is_zero() {
            std::thread::sleep(self);
        }
    }
}

pub async fn elapse(duration: Duration) {
    #[cfg(feature = "tokio")]
    if let Some(sleep) = tokio_sleep(duration) {
        return sleep.await;
    }
    futures_timer::Delay::new(duration).await;
}

/// A runtime built without `enable_time` can be told only by the panic of its `sleep`. Remembering
/// the runtime keeps that to one caught panic a thread.
#[cfg(feature = "tokio")]
fn tokio_sleep(duration: Duration) -> Option<tokio::time::Sleep> {
    use std::cell::Cell;
    use tokio::runtime::{Handle, Id};

    std::thread_local! {
        static WITHOUT_TIMER: Cell<Option<Id>> = const { Cell::new(None) };
    }

    let runtime = Some(Handle::try_current().ok()?.id());
    if WITHOUT_TIMER.get() == runtime {
        return None;
    }
    std::panic::catch_unwind(|| tokio::time::sleep(duration))
        .inspect_err(|_| WITHOUT_TIMER.set(runtime))
        .ok()
}
