//! Faults on demand: `inject`, the errors that faults become, and `sweep`.
#![cfg(feature = "virtual-time")]

mod errors;
mod hangs;
mod inject;
#[cfg(feature = "middleware")]
mod middleware;
mod names;
mod report;
mod sweeps;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use futures::executor::block_on;
use retry_runtime::test_util::{Fault, VirtualTime};
use retry_runtime::{NotApplied, RetryError, TransientError, retry, retrying};
use retry_tests::in_both_forms;
use retry_tests::script::{Flaky, millis, secs};

/// A dependency that never fails by itself.
#[derive(Default)]
struct Bank(AtomicU32);

impl Bank {
    #[expect(clippy::unnecessary_wraps, reason = "it stands for a call over a network")]
    fn charge(&self) -> io::Result<u32> {
        Ok(self.0.fetch_add(1, SeqCst) + 1)
    }

    fn charges(&self) -> u32 {
        self.0.load(SeqCst)
    }
}

fn injecting<const N: usize>(name: &str, faults: [Fault; N]) -> VirtualTime {
    let time = VirtualTime::new();
    time.inject(name, faults);
    time
}

#[track_caller]
fn assert_panics<T>(parts: &[&str], code: impl FnOnce() -> T) {
    let Err(payload) = catch_unwind(AssertUnwindSafe(code)) else { panic!("it did not panic") };
    let message = payload.downcast_ref::<String>().expect("a formatted message");
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}
