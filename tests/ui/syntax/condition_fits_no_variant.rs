use retry_runtime::retry;

#[derive(Debug, thiserror::Error)]
#[error("api")]
pub enum ApiError {
    Http(u16),
    Quota { left: u32 },
    Timeout,
}

#[retry(on = ApiError::Http(code) | ApiError::Quota { left } if *code >= 500 || *left > 0)]
fn fetch() -> Result<u32, ApiError> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
