use retry_runtime::retry;

#[retry(keep = offset)]
fn read(offset: u64) -> Option<u64> {
    Some(offset)
}

fn main() {
    read(0);
}
