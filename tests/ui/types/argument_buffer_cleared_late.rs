use retry_runtime::retry;

#[retry]
fn flush(pending: &mut Vec<u8>) -> Option<usize> {
    let count = pending.len();
    pending.clear();
    count.checked_sub(1)
}

fn main() {
    let _ = flush;
}
