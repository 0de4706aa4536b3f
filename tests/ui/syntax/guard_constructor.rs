use retry_runtime::retry;

#[retry(budget = Budget::new(10, 0.1))]
fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
