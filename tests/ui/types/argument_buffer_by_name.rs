use std::pin::Pin;

use retry_runtime::retry;

struct BytesMut;

fn fill(_: Pin<&mut BytesMut>) -> Option<()> {
    None
}

#[retry]
fn receive(out: Pin<&mut BytesMut>) -> Option<()> {
    fill(out)
}

fn main() {
    let _ = receive;
}
