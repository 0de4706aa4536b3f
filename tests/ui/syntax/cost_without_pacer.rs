use retry_runtime::retry;

#[retry(cost = tokens)]
fn complete(tokens: u32) -> Option<u32> {
    Some(tokens)
}

fn main() {
    let _ = complete;
}
