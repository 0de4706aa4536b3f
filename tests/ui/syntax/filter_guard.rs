use retry_runtime::retry;

#[retry(on = Error::Http(code) if code > 499)]
fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
