use retry_runtime::{TransientError, retry};

#[retry(on = TransientError)]
fn read() -> Result<String, std::env::VarError> {
    std::env::var("TOKEN")
}

#[retry(on = TransientError, classify = |_| retry_runtime::Verdict::transient())]
fn read_as_advised() -> Result<String, std::env::VarError> {
    std::env::var("TOKEN")
}

fn main() {}
