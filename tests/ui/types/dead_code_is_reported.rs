#![deny(dead_code)]

use retry_runtime::retry;

#[retry]
fn never_called() -> Option<()> {
    None
}

fn main() {}
