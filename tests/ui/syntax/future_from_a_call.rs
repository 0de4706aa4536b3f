use retry_runtime::retry;

#[retry]
fn fetch() -> impl Future<Output = Option<u32>> {
    std::future::ready(None)
}

fn main() {
    let _ = fetch();
}
