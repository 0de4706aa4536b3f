#![deny(warnings)]

use retry_runtime::retry;

#[retry]
async fn fetch(unused: u32, mut unchanged: String) -> Option<usize> {
    std::fs::remove_file("stale");
    return Some(unchanged.len());
    None
}

#[retry]
#[deprecated]
fn old() -> Option<()> {
    None
}

fn main() {
    drop(fetch(0, String::new()));
    old();
}
