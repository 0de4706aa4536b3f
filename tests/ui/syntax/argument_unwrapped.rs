use std::sync::Arc;

use retry_runtime::retry;

#[retry]
fn finish(report: Arc<String>) -> Option<String> {
    Arc::try_unwrap(report).ok()
}

fn main() {
    let _ = finish;
}
