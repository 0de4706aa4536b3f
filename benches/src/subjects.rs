//! One operation under each library, set to 5 attempts of jittered exponential backoff.

use std::hint::black_box;
use std::sync::LazyLock;
use std::time::Duration;

use backon::{BlockingRetryable, ExponentialBuilder, Retryable};
use retry_runtime::{Budget, CircuitBreaker, retry};

#[derive(Debug, thiserror::Error)]
#[error("unavailable")]
pub struct Unavailable(u64);

impl From<retry_runtime::RetryError> for Unavailable {
    fn from(_: retry_runtime::RetryError) -> Self {
        Self(0)
    }
}

pub type Outcome = Result<u64, Unavailable>;

#[inline(never)]
fn operation(input: u64) -> Outcome {
    if black_box(input) == u64::MAX { Err(Unavailable(input)) } else { Ok(input) }
}

fn backon_policy() -> ExponentialBuilder {
    ExponentialBuilder::default()
        .with_min_delay(Duration::from_millis(100))
        .with_max_times(4)
        .with_jitter()
}

fn hand_written_wait(attempt: u32) -> Duration {
    Duration::from_millis(100 << attempt).mul_f64(fastrand::f64())
}

pub mod blocking {
    use super::{BlockingRetryable, Outcome, backon_policy, hand_written_wait, operation, retry};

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
        let waits =
            ::retry::delay::Exponential::from_millis(100).map(::retry::delay::jitter).take(4);
        ::retry::retry(waits, || operation(input)).map_err(|failure| failure.error)
    }
}

pub mod awaiting {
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
}

/// The first attempt fails and the second succeeds. The wait is computed, and not taken.
pub mod one_retry {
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
        fn call(input: u64, has_failed: &mut bool) -> Outcome {
            fails_first(input, has_failed)
        }
        call(input, &mut false)
    }

    #[inline(never)]
    pub fn backon(input: u64) -> Outcome {
        let mut has_failed = false;
        (|| fails_first(input, &mut has_failed)).retry(backon_policy()).sleep(no_sleep).call()
    }
}

/// Ours are measured over a retried function, and the peers' over the bare one.
pub mod guarded {
    use failsafe::backoff::Constant;
    use failsafe::failure_policy::{ConsecutiveFailures, consecutive_failures};
    use failsafe::{CircuitBreaker as _, StateMachine};
    use tower::retry::budget::{Budget as _, TpsBudget};

    use super::{
        Budget, CircuitBreaker, Duration, LazyLock, Outcome, Unavailable, operation, retry,
    };

    const COOL_DOWN: Duration = Duration::from_secs(30);

    static CONSECUTIVE: CircuitBreaker = CircuitBreaker::consecutive(5, COOL_DOWN);
    static RATE: CircuitBreaker = CircuitBreaker::failure_rate(0.5, 100, 20, COOL_DOWN);
    /// Its window never fills, so it counts every success, as one does that holds a failure.
    static COUNTING_RATE: CircuitBreaker =
        CircuitBreaker::failure_rate(0.5, u32::MAX, 20, COOL_DOWN);
    static BUDGET: Budget = Budget::new(10, 0.1);

    /// A guard that has never been needed has no state to read, which would flatter it.
    pub fn give_guards_their_state() {
        drop((CONSECUTIVE.clone(), BUDGET.clone()));
    }

    macro_rules! ours {
        ($($name:ident: $option:ident = $guard:ident),*) => {$(
            #[inline(never)]
            #[retry(max_attempts = 5, $option = $guard)]
            pub fn $name(input: u64) -> Outcome {
                operation(input)
            }
        )*};
    }

    ours!(consecutive: breaker = CONSECUTIVE, rate: breaker = RATE, counting_rate: breaker = COUNTING_RATE, budget: budget = BUDGET);

    #[inline(never)]
    pub fn failsafe(input: u64) -> Outcome {
        static BREAKER: LazyLock<StateMachine<ConsecutiveFailures<Constant>, ()>> =
            LazyLock::new(|| {
                failsafe::Config::new()
                    .failure_policy(consecutive_failures(5, failsafe::backoff::constant(COOL_DOWN)))
                    .build()
            });
        BREAKER.call(|| operation(input)).map_err(|_| Unavailable(0))
    }

    #[inline(never)]
    pub fn recloser(input: u64) -> Outcome {
        static BREAKER: LazyLock<recloser::Recloser> = LazyLock::new(recloser::Recloser::default);
        BREAKER.call(|| operation(input)).map_err(|_| Unavailable(0))
    }

    #[inline(never)]
    pub fn tower_budget(input: u64) -> Outcome {
        static BUDGET: LazyLock<TpsBudget> = LazyLock::new(TpsBudget::default);
        operation(input).inspect(|_| BUDGET.deposit())
    }
}
