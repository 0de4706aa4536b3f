//! An async call whose body is ready at once.

use super::{Outcome, Retryable, backon_policy, hand_written_wait, operation, retry};

pub async fn bare(input: u64) -> Outcome {
    operation(input)
}

pub async fn hand_written(input: u64) -> Outcome {
    let mut attempt = 0;
    loop {
        match operation(input) {
            Err(_) if attempt < 4 => {}
            outcome => return outcome,
        }
        tokio::time::sleep(hand_written_wait(attempt)).await;
        attempt += 1;
    }
}

#[retry(max_attempts = 5)]
pub async fn ours(input: u64) -> Outcome {
    operation(input)
}

pub async fn backon(input: u64) -> Outcome {
    (|| bare(input)).retry(backon_policy()).await
}

#[backon_macros::backon(backoff = backon_policy)]
pub async fn backon_macros(input: u64) -> Outcome {
    operation(input)
}

pub async fn tokio_retry(input: u64) -> Outcome {
    use tokio_retry::strategy::{ExponentialBackoff, jitter};

    tokio_retry::Retry::start(
        ExponentialBackoff::from_millis(2).factor(50).map(jitter).take(4),
        || bare(input),
    )
    .await
}
