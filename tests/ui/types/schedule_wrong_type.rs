use retry_runtime::retry;

const WAIT: std::time::Duration = std::time::Duration::from_secs(1);

#[retry(backoff = WAIT)]
async fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
