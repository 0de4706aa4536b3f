use retry_runtime::retry;

#[derive(Debug, thiserror::Error)]
enum ApiError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

#[retry(except = std::io::ErrorKind::NotFound)]
async fn fetch() -> Result<u32, ApiError> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
