use retry_runtime::{TransientError, retry};

#[retry(on = TransientError)]
fn save() -> miette::Result<()> {
    Ok(())
}

fn main() {}
