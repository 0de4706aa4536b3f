use retry_runtime::retry;

#[retry(base_delay = "5s", max_delay = "1s")]
fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
