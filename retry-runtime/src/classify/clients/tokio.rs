//! `tokio::time::timeout`.

use tokio::time::error::Elapsed;

use crate::classify::{Classify, Registered, Verdict};

impl Registered for Elapsed {}

impl Classify for Elapsed {
    fn classify(&self) -> Verdict {
        Verdict::transient().because("timed out")
    }
}
