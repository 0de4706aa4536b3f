#[retry_runtime::retry(sleep = |_| {})]
fn count(calls: &mut u32) -> Option<()> {
    *calls += 1;
    None
}

fn main() {
    let mut calls = 0;
    assert_eq!((count(&mut calls), calls), (None, 3));
    println!("build dependency: ok");
}
