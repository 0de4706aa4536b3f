use retry_runtime::retry;

use std::pin::Pin;

#[retry]
fn fetch(cached: bool) -> Pin<Box<dyn Future<Output = Option<u32>>>> {
    if cached {
        return Box::pin(async { None });
    }
    Box::pin(async { Some(1) })
}

fn main() {
    let _ = fetch(true);
}
