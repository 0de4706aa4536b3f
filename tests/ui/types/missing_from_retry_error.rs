use retry_runtime::retry;

#[derive(Debug, thiserror::Error)]
enum ApiError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

static BREAKER: retry_runtime::CircuitBreaker =
    retry_runtime::CircuitBreaker::consecutive(5, std::time::Duration::from_secs(1));

#[retry(breaker = BREAKER, total_timeout = "1s", on_retry = async |_, _| {})]
async fn fetch() -> Result<u32, ApiError> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
