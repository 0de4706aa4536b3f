use retry_runtime::{Hedge, retry};

static HEDGE: Hedge = Hedge::percentile(0.95);

#[retry(hedge = HEDGE)]
async fn next(queue: &mut Vec<u32>) -> Option<u32> {
    queue.pop()
}

fn main() {
    let _ = (next(&mut vec![]), &HEDGE);
}
