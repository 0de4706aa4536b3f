use retry_runtime::retry;

const BUDGET: retry_runtime::Budget = retry_runtime::Budget::new(10, 0.1);

#[retry(budget = BUDGET)]
async fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
