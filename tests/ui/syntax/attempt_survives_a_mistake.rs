use retry_runtime::retry;

#[retry(attempt = attempt, retries = 3)]
fn read() -> Option<u32> {
    Some(attempt.number())
}

fn main() {
    read();
}
