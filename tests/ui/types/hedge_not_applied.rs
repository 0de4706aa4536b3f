use retry_runtime::{Hedge, NotApplied as Unsent, retry};

static HEDGE: Hedge = Hedge::percentile(0.95);

#[retry(on = Unsent, hedge = HEDGE)]
async fn charge() -> std::io::Result<()> {
    Ok(())
}

fn main() {
    let _ = charge();
}
