use retry_runtime::retry;

#[retry(on = std::io::Error if true)]
fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
