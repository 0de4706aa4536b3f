use retry_runtime::retry;

#[retry]
async fn name(pair: (String, u32)) -> Option<usize> {
    Box::new(pair.0);
    Some(pair.0.len())
}

fn main() {
    let _ = name;
}
