use retry_runtime::retry;

#[retry(fallback = |_| 0)]
async fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
