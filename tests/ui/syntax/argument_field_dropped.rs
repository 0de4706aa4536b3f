use std::sync::mpsc::{Receiver, Sender};

use retry_runtime::retry;

#[retry]
async fn total(channel: (Sender<u32>, Receiver<u32>)) -> Option<u32> {
    std::mem::drop(channel.0);
    Some(channel.1.iter().sum())
}

fn main() {
    let _ = total;
}
