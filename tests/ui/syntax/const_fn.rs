use retry_runtime::retry;

#[retry]
const fn fetch() -> Option<u32> {
    None
}

fn main() {
    let _ = const { fetch() };
}
