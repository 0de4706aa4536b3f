use retry_runtime::retry;

#[retry(on = std::io::Error, until = |_| true)]
async fn count() -> Vec<u32> {
    vec![1]
}

fn main() {
    let _ = count();
}
