use retry_runtime::retry;

#[retry(pacer = retry_runtime::Pacer::at_most(10, std::time::Duration::from_secs(1)))]
fn fetch() -> std::io::Result<()> {
    Ok(())
}

fn main() {}
