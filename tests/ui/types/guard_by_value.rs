use retry_runtime::retry;

fn budget() -> retry_runtime::Budget {
    retry_runtime::Budget::new(10, 0.1)
}

#[retry(budget = budget())]
async fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
