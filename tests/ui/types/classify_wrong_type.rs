use retry_runtime::retry;

#[retry(classify = |error| error.kind() == std::io::ErrorKind::TimedOut)]
fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
