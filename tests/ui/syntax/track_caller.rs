use std::panic::Location;

use retry_runtime::retry;

#[retry]
#[track_caller]
fn line() -> Option<u32> {
    Some(Location::caller().line())
}

fn main() {
    let _ = line();
}
