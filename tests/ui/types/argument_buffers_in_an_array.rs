use retry_runtime::retry;

#[retry]
fn split(outputs: &mut [Vec<u32>; 2]) -> Option<()> {
    outputs[0].push(1);
    None
}

fn main() {
    let _ = split;
}
