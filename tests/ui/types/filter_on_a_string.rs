use retry_runtime::retry;

#[retry(on = std::io::Error)]
fn fetch() -> Result<u32, String> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
