//! Default features on `wasm32-unknown-unknown`. `run.js` calls these under Node.js.

use std::time::Duration;

use retry_runtime::{CircuitBreaker, Classify, TransientError, retry};
use wasm_bindgen::prelude::wasm_bindgen;

static BREAKER: CircuitBreaker = CircuitBreaker::consecutive(1, Duration::from_secs(60));

#[derive(Debug, thiserror::Error, Classify)]
#[error("busy")]
#[classify(transient)]
struct Busy;

/// Hangs once, and then fails until its time is up.
#[retry(
    max_attempts = "unlimited",
    max_elapsed = "2s",
    attempt_timeout = "50ms",
    backoff = "equal_jitter",
    base_delay = "500ms",
    max_delay = "500ms",
    on = TransientError,
    breaker = BREAKER,
    attempt = attempt,
    keep = ids,
)]
async fn failing(ids: &mut Vec<String>) -> anyhow::Result<()> {
    ids.push(attempt.call_id().to_string());
    if attempt.number() == 1 {
        std::future::pending::<()>().await;
    }
    Err(Busy.into())
}

/// The call id of each attempt, and then the error.
#[wasm_bindgen]
pub async fn call() -> Vec<String> {
    let mut lines = Vec::new();
    let error = failing(&mut lines).await.err();
    lines.extend(error.map(|error| error.to_string()));
    lines
}

#[cfg(feature = "blocking")]
#[retry]
pub fn blocking() -> Option<()> {
    None
}
