use retry_runtime::retry;

#[retry(when = |error| error.kind())]
async fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
