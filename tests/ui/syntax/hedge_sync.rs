use retry_runtime::{Hedge, retry};

static HEDGE: Hedge = Hedge::percentile(0.95);

#[retry(hedge = HEDGE)]
fn read() -> std::io::Result<String> {
    std::fs::read_to_string("lease")
}

fn main() {
    let _ = (read(), &HEDGE);
}
