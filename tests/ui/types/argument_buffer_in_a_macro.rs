use std::fmt::Write;

use retry_runtime::retry;

#[retry]
fn report(text: Option<&mut String>) -> Option<()> {
    write!(text?, "line").ok()
}

fn main() {
    let _ = report;
}
