//! The costs that are exact: allocations, and the size of futures.
#![cfg(feature = "virtual-time")]

use std::io;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use allocation_counter::measure;
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{BreakerState, Budget, CircuitBreaker, Pacer, Policy, TransientError, retry};
use retry_tests::script::{Flaky, secs};

static BREAKER: CircuitBreaker = CircuitBreaker::consecutive(5, secs(30));
static BUDGET: Budget = Budget::new(10, 0.1);
static PACER: Pacer = Pacer::new();

fn now<F: Future>(future: F) -> F::Output {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(output) => output,
        Poll::Pending => panic!("the future was not ready"),
    }
}

#[retry(policy = policy, on = TransientError, breaker = BREAKER, budget = BUDGET, pacer = PACER, attempt = attempt, on_retry = |_, _| {})]
#[expect(clippy::needless_pass_by_value, reason = "to show that it is not cloned")]
fn blocking(policy: Policy, flaky: &Flaky, borrowed: String) -> io::Result<usize> {
    flaky.call().map(|_| borrowed.len() + attempt.number() as usize)
}

#[retry(on = TransientError, breaker = BREAKER, budget = BUDGET, pacer = PACER, attempt_timeout = "1s", total_timeout = "5s")]
async fn awaiting(flaky: &Flaky) -> io::Result<u32> {
    flaky.call()
}

#[test]
fn a_first_try_success_allocates_nothing() {
    let allocations = || {
        let (healthy, text) = (Flaky::failing(0), String::from("never cloned"));
        measure(|| {
            assert!(blocking(Policy::new(), &healthy, text).is_ok());
            assert!(now(awaiting(&healthy)).is_ok());
        })
    };
    if cfg!(feature = "metrics") {
        // Each function's first call makes its key.
        allocations();
    }
    assert_eq!(allocations().count_total, 0);
}

#[test]
fn nor_does_one_on_a_clock_that_has_no_faults() {
    #[retry]
    async fn plain(flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
    let (time, healthy) = (VirtualTime::new(), Flaky::failing(0));
    let succeed = || assert!(time.run(|| now(plain(&healthy))).is_ok());
    succeed();
    assert_eq!(measure(succeed).count_total, 0);
}

#[test]
fn a_first_try_success_draws_no_random_number() {
    let next_jitter = |successes| {
        retry_runtime::seed_jitter(1);
        assert!(
            (0..successes)
                .all(|_| blocking(Policy::new(), &Flaky::failing(0), String::new()).is_ok())
        );
        Policy::new().delays().next()
    };
    assert_eq!(next_jitter(0), next_jitter(3));
}

#[test]
fn each_nested_level_adds_at_most_80_bytes_to_the_future() {
    macro_rules! sizes {
        ($(#[$attribute:meta])?) => {{
            $(#[$attribute])?
            async fn first(input: u64) -> io::Result<u64> { std::future::ready(Ok(input)).await }
            $(#[$attribute])?
            async fn second(input: u64) -> io::Result<u64> { first(input).await }
            $(#[$attribute])?
            async fn third(input: u64) -> io::Result<u64> { second(input).await }
            [size_of_val(&first(0)), size_of_val(&second(0)), size_of_val(&third(0))]
        }};
    }
    let (bare, retried) = (sizes!(), sizes!(#[retry(max_attempts = 5, on = TransientError)]));
    let added = [0, 1, 2].map(|level| retried[level] - bare[level]);
    assert!(
        added[0] <= 80 && added[1] - added[0] <= 80 && added[2] - added[1] == added[1] - added[0],
        "{added:?}"
    );
}

#[test]
fn a_breakers_memory_is_flat_over_a_million_changes_of_state() {
    #[retry(breaker = breaker, max_attempts = 1)]
    fn call(breaker: &CircuitBreaker, outcome: Option<()>) -> Option<()> {
        outcome
    }
    for breaker in
        [CircuitBreaker::consecutive(1, secs(1)), CircuitBreaker::failure_rate(0.5, 10, 1, secs(1))]
    {
        let time = VirtualTime::new();
        // Open, half-open, closed.
        let three_changes = || {
            call(&breaker, None);
            assert_eq!(breaker.state(), BreakerState::Open);
            time.advance(secs(1));
            assert_eq!(call(&breaker, Some(())), Some(()));
        };
        time.run(three_changes);
        let memory = measure(|| time.run(|| (0..333_334).for_each(|_| three_changes())));
        assert!(memory.bytes_current == 0 && memory.bytes_max < 1024, "{memory:?}");
    }
}

#[test]
fn an_endless_call_with_its_own_waits_stops_growing() {
    #[retry(backoff = std::iter::repeat(secs(1)), max_attempts = "unlimited", sleep = |_| (), attempt = attempt)]
    fn poll(until: u32) -> Option<()> {
        (attempt.number() == until).then_some(())
    }
    let peak = |polls| measure(|| assert_eq!(poll(polls), Some(()))).bytes_max;
    let short = peak(2_000);
    assert!(peak(20_000) <= short);
}
