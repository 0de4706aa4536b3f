use retry_runtime::retry;

#[retry]
fn count() -> u32 {
    1
}

fn main() {
    count();
}
