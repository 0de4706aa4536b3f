use retry_runtime::retry;

#[retry(on = retry_runtime::NotApplied)]
fn run<E: std::error::Error>(step: fn() -> Result<(), E>) -> Result<(), E> {
    step()
}

fn main() {}
