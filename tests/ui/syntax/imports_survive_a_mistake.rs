use std::io::{self, ErrorKind};

use retry_runtime::{Policy, TransientError, retry};
use settings::POLICY;

mod settings {
    pub const POLICY: super::Policy = super::Policy::new();
}

#[retry(on = TransientError | ErrorKind::NotFound, policy = POLICY, max_retries = 2)]
fn fetch() -> io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
