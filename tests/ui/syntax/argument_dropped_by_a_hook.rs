use std::sync::mpsc::Sender;

use retry_runtime::retry;

#[retry(on_retry = |_, _| drop(progress))]
fn fetch(progress: Sender<u32>) -> Option<()> {
    progress.send(1).ok()
}

fn main() {
    let _ = fetch;
}
