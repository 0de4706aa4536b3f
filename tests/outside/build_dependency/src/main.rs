#[retry_runtime::retry(sleep = |_| {})]
fn count(calls: &mut u32) -> Option<()> {
    *calls += 1;
    None
}

fn main() {
    let mut calls = 0;
    assert_eq!((count(&mut calls), calls), (None, 3));
    assert_eq!(retry_runtime::retrying!(sleep = |_| {}, count(&mut calls)), None);
    assert_eq!(calls, 12);
    println!("build dependency: ok");
}
