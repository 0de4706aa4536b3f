use std::fmt::Display;

use retry_runtime::retry;

fn send<T: Display>(_: T) -> Option<()> {
    None
}

#[retry]
fn publish<T: Display>(message: T) -> Option<()> {
    send::<T>(message)
}

fn main() {
    let _ = publish(1);
}
