use retry_runtime::retry;

#[retry(max_atempts = 5)]
fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
