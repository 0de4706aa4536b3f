use retry_runtime::{Hedge, retry};

static HEDGE: Hedge = Hedge::percentile(0.95);

#[retry(hedge = HEDGE, keep = offset)]
async fn read(mut offset: u64) -> Option<u64> {
    offset += 1;
    Some(offset)
}

fn main() {
    let _ = (read(0), &HEDGE);
}
