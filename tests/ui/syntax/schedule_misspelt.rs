use retry_runtime::retry;

#[retry(backoff = "full-jiter")]
fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
