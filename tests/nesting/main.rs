//! Calls that run inside one another. Nothing here needs the runtime's `test-util` feature.

#[macro_use]
mod forms;

mod concurrency;
mod interruptions;
mod own_settings;
mod tasks;
mod writes;

use std::io::{self, ErrorKind};

use futures::executor::block_on;
use retry_runtime::{NotApplied, PermanentError, StopReason, retry, retrying};
use retry_tests::script::{Flaky, millis, secs};

/// An error of this kind. `PermissionDenied` stands for a permanent one.
fn error_of(kind: ErrorKind) -> io::Error {
    match kind {
        ErrorKind::PermissionDenied => io::Error::new(kind, PermanentError::new("forbidden")),
        _ => kind.into(),
    }
}

/// An error that shows that nothing happened.
fn refused<T>() -> io::Result<T> {
    Err(ErrorKind::ConnectionRefused.into())
}

#[retry(backoff = "none")]
fn read(service: &Flaky) -> io::Result<u32> {
    service.call()
}

/// It yields between its attempts, as any async call does.
#[retry(backoff = "none")]
async fn fetch(service: &Flaky) -> io::Result<u32> {
    service.call()
}

/// Runs a future as a tokio task, on a paused clock.
fn on_tokio<T: 'static>(future: impl Future<Output = T> + 'static) -> T {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    let tasks = tokio::task::LocalSet::new();
    tasks.block_on(&runtime.unwrap(), tasks.spawn_local(future)).unwrap()
}
