//! `retrying!`, in each form that its code can take and each place that it can stand in.
#![cfg(feature = "virtual-time")]

mod forms;
mod options;
mod places;
mod types;

use std::io;

use retry_runtime::test_util::VirtualTime;
use retry_runtime::{TransientError, retrying};
use retry_tests::script::{Flaky, millis, secs, timed};

/// Runs a future on a virtual clock, and gives its result and its waits.
fn awaited<F: Future>(future: F) -> (F::Output, Vec<std::time::Duration>) {
    let time = VirtualTime::new();
    (futures::executor::block_on(time.run_async(future)), time.waits())
}

/// Gives `value` after one `Pending`.
async fn later<T>(value: T) -> T {
    tokio::task::yield_now().await;
    value
}
