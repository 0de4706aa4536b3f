use retry_runtime::retry;

#[retry(base_delay = 100ms)]
fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
