use retry_runtime::retry;

#[retry(keep = count)]
fn next(count: &mut u32) -> Option<u32> {
    *count += 1;
    Some(*count)
}

fn main() {
    let _ = next(&mut 0);
}
