use std::rc::Rc;

use retry_runtime::retry;

#[retry]
fn finish(report: Rc<String>) -> Option<String> {
    Rc::<String>::into_inner(report)
}

fn main() {
    let _ = finish;
}
