use retry_runtime::retry;

#[retry]
fn next(mut source: impl Iterator<Item = u32>) -> Option<u32> {
    source.next()
}

fn main() {
    let _ = next(1..9);
}
