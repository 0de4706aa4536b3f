use retry_runtime::retry;

#[retry(keep = lines)]
fn log(lines: &mut Vec<u32>) -> Option<u32> {
    lines.pop()
}

fn main() {
    let _ = log(&mut vec![]);
}
