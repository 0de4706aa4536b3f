use retry_runtime::retry;

#[retry(bulkhead = 10)]
fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
