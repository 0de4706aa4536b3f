use std::pin::{Pin, pin};

use retry_runtime::retry;

trait Stream {
    fn ready(self: Pin<&mut Self>) -> Option<u32> {
        None
    }
}

impl Stream for () {}

#[retry]
async fn forward<S: Stream>(events: Pin<&mut S>) -> Option<u32> {
    events.ready()
}

fn main() {
    let _ = forward(pin!(()));
}
