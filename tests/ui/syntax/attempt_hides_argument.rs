use retry_runtime::retry;

#[retry(attempt = count)]
fn read(count: u64) -> Option<u64> {
    Some(count)
}

fn main() {
    read(0);
}
