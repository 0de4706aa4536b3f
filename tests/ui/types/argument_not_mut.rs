use retry_runtime::retry;

#[retry]
async fn grow(list: Vec<u32>) -> Option<usize> {
    list.push(1);
    Some(list.len())
}

fn main() {
    let _ = grow(vec![]);
}
