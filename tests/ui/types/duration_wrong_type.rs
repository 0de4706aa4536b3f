use retry_runtime::retry;

const LIMIT: u64 = 30;

#[retry(max_attempts = 5, max_elapsed = LIMIT)]
async fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
