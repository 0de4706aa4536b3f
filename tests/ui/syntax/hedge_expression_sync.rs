use retry_runtime::{Hedge, retrying};

static HEDGE: Hedge = Hedge::percentile(0.95);

fn read() -> std::io::Result<String> {
    retrying!(hedge = HEDGE, std::fs::read_to_string("lease"))
}

fn main() {
    let _ = (read(), &HEDGE);
}
