use retry_runtime::retry;

#[retry(backoff = std::iter::repeat(std::time::Duration::ZERO))]
fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
