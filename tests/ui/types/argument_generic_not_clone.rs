use retry_runtime::retry;

#[retry]
fn rename(name: impl Into<String>) -> Option<String> {
    Some(name.into())
}

fn main() {
    let _ = rename("a");
}
