use retry_runtime::retry;

#[retry(classify = async |_| retry_runtime::Verdict::transient())]
async fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
