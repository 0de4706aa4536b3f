use retry_runtime::retry;

#[retry(on_retry = |error| println!("{error}"))]
fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
