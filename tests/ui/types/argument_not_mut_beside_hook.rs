use retry_runtime::retry;

#[retry(on_retry = |_, _| { Box::new(list); })]
fn grow(list: Vec<u32>) -> Option<usize> {
    list.push(1);
    Some(list.len())
}

fn main() {
    let _ = grow(vec![]);
}
