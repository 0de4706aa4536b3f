use retry_runtime::retry;

#[derive(Debug, thiserror::Error)]
#[error("api")]
pub enum ApiError {
    Http(u16),
    Quota { left: u32 },
    Timeout,
}

#[retry(on = ApiError::Http(code) if *code >= 500 | ApiError::Timeout)]
fn fetch() -> Result<u32, ApiError> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
