use retry_runtime::retry;

#[retry(max_attempts = 2 backoff = "fixed")]
fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
