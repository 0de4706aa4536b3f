use retry_runtime::{TransientError, retry};

#[retry(on = TransientError)]
fn read() -> Result<String, std::env::VarError> {
    std::env::var("TOKEN")
}

fn main() {}
