use retry_runtime::retry;

#[retry(max_delay = "18446744073709551615s 1000ms")]
fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
