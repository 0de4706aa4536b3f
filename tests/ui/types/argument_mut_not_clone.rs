use retry_runtime::retry;

#[retry]
fn next(mut source: impl FnMut() -> Option<u32>) -> Option<u32> {
    source()
}

fn main() {
    next(|| None);
}
