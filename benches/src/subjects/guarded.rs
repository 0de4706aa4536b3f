//! Ours are measured over a retried function, and the peers' over the bare one.

use failsafe::backoff::Constant;
use failsafe::failure_policy::{ConsecutiveFailures, consecutive_failures};
use failsafe::{CircuitBreaker as _, StateMachine};
use tower::retry::budget::{Budget as _, TpsBudget};

use super::{Budget, CircuitBreaker, Duration, LazyLock, Outcome, Unavailable, operation, retry};

const COOL_DOWN: Duration = Duration::from_secs(30);

static CONSECUTIVE: CircuitBreaker = CircuitBreaker::consecutive(5, COOL_DOWN);
static RATE: CircuitBreaker = CircuitBreaker::failure_rate(0.5, 100, 20, COOL_DOWN);
/// Its window never fills, so it counts every success, as one does that holds a failure.
static COUNTING_RATE: CircuitBreaker = CircuitBreaker::failure_rate(0.5, u32::MAX, 20, COOL_DOWN);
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
