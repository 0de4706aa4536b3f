use retry_runtime::retry;

#[retry]
async fn fetch() -> Option<u32> {
    "1".parse::<u32>().ok();
}

fn main() {
    let _ = fetch();
}
