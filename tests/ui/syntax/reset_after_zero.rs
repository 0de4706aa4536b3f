use retry_runtime::retry;

#[retry(reset_after = "0s")]
fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
