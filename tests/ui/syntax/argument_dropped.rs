use std::sync::mpsc::{Receiver, Sender};

use retry_runtime::retry;

#[retry]
fn total(sender: Sender<u32>, receiver: &Receiver<u32>) -> Option<u32> {
    sender.send(1).ok()?;
    drop(sender);
    Some(receiver.iter().sum())
}

fn main() {
    let _ = total;
}
