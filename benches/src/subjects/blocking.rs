//! A sync call that succeeds.

use retry_runtime::{TransientError, retrying};

use super::{
    BlockingRetryable, Outcome, backon_policy, black_box, hand_written_wait, operation, retry,
};

#[inline(never)]
pub fn bare(input: u64) -> Outcome {
    operation(input)
}

#[inline(never)]
pub fn hand_written(input: u64) -> Outcome {
    let mut attempt = 0;
    loop {
        match operation(input) {
            Err(_) if attempt < 4 => std::thread::sleep(hand_written_wait(attempt)),
            outcome => return outcome,
        }
        attempt += 1;
    }
}

#[inline(never)]
#[retry(max_attempts = 5)]
pub fn ours(input: u64) -> Outcome {
    operation(input)
}

#[inline(never)]
#[retry(max_attempts = 5, backoff = "full_jitter", on = TransientError)]
pub fn filtered(input: u64) -> Outcome {
    operation(input)
}

#[inline(never)]
pub fn expression(input: u64) -> Outcome {
    retrying!(max_attempts = 5, on = TransientError, operation(input))
}

#[inline(never)]
#[retry(max_attempts = 5, on_retry = |_, attempt| { black_box(attempt.number()); })]
pub fn hooked(input: u64) -> Outcome {
    operation(input)
}

#[inline(never)]
pub fn backon(input: u64) -> Outcome {
    (|| operation(input)).retry(backon_policy()).call()
}

#[inline(never)]
#[backon_macros::backon(backoff = backon_policy)]
pub fn backon_macros(input: u64) -> Outcome {
    operation(input)
}

#[inline(never)]
pub fn retry_crate(input: u64) -> Outcome {
    let waits = ::retry::delay::Exponential::from_millis(100).map(::retry::delay::jitter).take(4);
    ::retry::retry(waits, || operation(input)).map_err(|failure| failure.error)
}
