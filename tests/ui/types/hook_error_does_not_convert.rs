use retry_runtime::retry;

fn refresh() -> std::fmt::Result {
    Ok(())
}

#[retry(on_retry = |_, _| refresh()?)]
fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
