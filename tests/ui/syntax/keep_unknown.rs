use retry_runtime::retry;

#[retry(keep = offset)]
fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
