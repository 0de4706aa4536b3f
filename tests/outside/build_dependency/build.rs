#[retry_runtime::retry(backoff = "none")]
fn main() -> std::io::Result<()> {
    std::fs::metadata("Cargo.toml").map(drop)
}
