use error_stack::Report;
use retry_runtime::retry;

#[retry]
fn save() -> Result<(), Report<std::io::Error>> {
    Ok(())
}

#[retry(on = _, when = |report| report.current_context().raw_os_error().is_some())]
fn save_as_advised() -> Result<(), Report<std::io::Error>> {
    Ok(())
}

fn main() {}
