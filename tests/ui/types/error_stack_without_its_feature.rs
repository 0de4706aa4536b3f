use error_stack::Report;
use retry_runtime::retry;

#[retry]
fn save() -> Result<(), Report<std::io::Error>> {
    Ok(())
}

fn main() {}
