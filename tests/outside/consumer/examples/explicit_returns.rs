//! A user who writes every `return`. Clippy is the test.
#![deny(clippy::implicit_return)]
#![allow(clippy::needless_return, reason = "it asks for the opposite")]

use std::io;

use again::{retry, retrying, TransientError};

#[retry(crate = again, on = TransientError)]
fn plain() -> io::Result<u32> {
    return Ok(1);
}

#[retry(crate = again, budget, attempt_timeout = "1s", on_retry = |_, _| return, fallback = |_| return Ok(0))]
async fn guarded() -> io::Result<u32> {
    return Ok(std::future::ready(2).await);
}

fn main() -> io::Result<()> {
    let third = retrying!(crate = again, on = TransientError, plain())?;
    assert_eq!(plain()? + futures_executor::block_on(guarded())? + third, 4);
    return Ok(());
}
