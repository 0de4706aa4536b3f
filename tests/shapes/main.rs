//! Adding the attribute to an ordinary function just works.

mod arguments;
mod bodies;
mod fields;
mod futures_returned;
mod hygiene;
mod instrumented;
mod lending;
mod receivers;
mod returns;
mod send;
mod streams;
mod traits;

use std::io;

use retry_runtime::retry;
use retry_tests::in_both_forms;
use retry_tests::script::Flaky;
use retry_tests::time::run_async as run;

fn send<T: Send>(value: T) -> T {
    value
}

/// Deliberately not `Clone`.
struct Unique(u32);
