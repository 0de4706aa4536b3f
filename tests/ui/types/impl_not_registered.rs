use retry_runtime::{Classify, Verdict};

struct Busy;

impl Classify for Busy {
    fn classify(&self) -> Verdict {
        Verdict::transient()
    }
}

fn main() {}
