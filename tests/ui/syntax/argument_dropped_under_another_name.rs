use std::sync::mpsc::Sender;

use retry_runtime::retry;

#[retry]
fn finish(sender: Option<Sender<u32>>) -> Option<()> {
    let mut slot = sender;
    drop(slot.take());
    None
}

fn main() {
    let _ = finish;
}
