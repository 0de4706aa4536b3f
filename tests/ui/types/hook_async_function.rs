use retry_runtime::retry;

async fn report(_: &std::io::Error, _: &retry_runtime::Attempt) {}

#[retry(on_retry = report)]
async fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
