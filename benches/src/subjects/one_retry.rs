//! The first attempt fails and the second succeeds. The wait is computed, and not taken.

use std::io;

use retry_runtime::{TransientError, retrying};

use super::{BlockingRetryable, Duration, Outcome, backon_policy, black_box, operation, retry};

fn no_sleep(wait: Duration) {
    black_box(wait);
}

fn fails_first(input: u64, has_failed: &mut bool) -> Outcome {
    operation(if std::mem::replace(has_failed, true) { input } else { u64::MAX })
}

#[inline(never)]
pub fn bare(input: u64) -> Outcome {
    operation(u64::MAX).or_else(|_| operation(input))
}

#[inline(never)]
pub fn ours(input: u64) -> Outcome {
    #[retry(max_attempts = 5, sleep = no_sleep)]
    fn call(input: u64, has_failed: &mut bool) -> Result<u64, u64> {
        fails_first(input, has_failed).map_err(|error| error.0)
    }
    call(input, &mut false).map_err(super::Unavailable)
}

#[inline(never)]
pub fn backon(input: u64) -> Outcome {
    let mut has_failed = false;
    (|| fails_first(input, &mut has_failed)).retry(backon_policy()).sleep(no_sleep).call()
}

fn reset_first(input: u64, has_failed: &mut bool) -> anyhow::Result<u64> {
    Ok(fails_first(input, has_failed)
        .map_err(|_| io::Error::from(io::ErrorKind::ConnectionReset))?)
}

#[inline(never)]
pub fn bare_anyhow(input: u64) -> anyhow::Result<u64> {
    let mut has_failed = false;
    reset_first(input, &mut has_failed).or_else(|_| reset_first(input, &mut has_failed))
}

#[inline(never)]
pub fn derived(input: u64) -> Outcome {
    let mut has_failed = false;
    retrying!(
        max_attempts = 5,
        on = TransientError,
        sleep = no_sleep,
        fails_first(input, &mut has_failed)
    )
}

#[inline(never)]
pub fn ours_anyhow(input: u64) -> anyhow::Result<u64> {
    let mut has_failed = false;
    retrying!(
        max_attempts = 5,
        on = TransientError,
        sleep = no_sleep,
        reset_first(input, &mut has_failed)
    )
}

#[inline(never)]
pub fn backon_anyhow(input: u64) -> anyhow::Result<u64> {
    let mut has_failed = false;
    let retried = (|| reset_first(input, &mut has_failed)).retry(backon_policy());
    retried.sleep(no_sleep).when(super::is_reset).call()
}

/// The same in async code.
pub mod awaiting {
    use std::future::{Ready, ready};
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    use backon::Retryable;

    use super::{Duration, Outcome, backon_policy, black_box, operation, retrying};

    fn no_sleep(wait: Duration) -> Ready<()> {
        black_box(wait);
        ready(())
    }

    async fn fails_first(input: u64, has_failed: &AtomicBool) -> Outcome {
        let input = if has_failed.load(Relaxed) { input } else { u64::MAX };
        has_failed.store(true, Relaxed);
        ready(operation(input)).await
    }

    pub async fn bare(input: u64) -> Outcome {
        let has_failed = AtomicBool::new(false);
        let _ = fails_first(input, &has_failed).await;
        fails_first(input, &has_failed).await
    }

    pub async fn ours(input: u64) -> Outcome {
        let has_failed = AtomicBool::new(false);
        retrying!(max_attempts = 5, sleep = no_sleep, fails_first(input, &has_failed).await)
    }

    pub async fn backon(input: u64) -> Outcome {
        let has_failed = AtomicBool::new(false);
        (|| fails_first(input, &has_failed)).retry(backon_policy()).sleep(no_sleep).await
    }
}
