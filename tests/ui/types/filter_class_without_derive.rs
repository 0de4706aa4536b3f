use retry_runtime::retry;

#[derive(Debug, thiserror::Error)]
enum ApiError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

#[retry(on = retry_runtime::TransientError)]
async fn fetch() -> Result<u32, ApiError> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
