//! Each option reaches the engine. What the options mean is tested on the attribute.

use std::future::pending;

use retry_runtime::{
    Backoff, BreakerState, Bulkhead, CircuitBreaker, Hedge, Policy, RetryError, StopReason, Verdict,
};
use retry_tests::logs::Logs;

use super::{Flaky, TransientError, awaited, io, later, millis, retrying, secs, timed};

/// The waits of a call that always fails, checked to be the same in each form.
macro_rules! waits {
    ($($options:tt)*) => {{
        let down = &Flaky::down();
        let waits = timed(|| retrying!($($options)*, down.call())).1;
        assert_eq!(waits, timed(|| retrying!($($options)*, || -> io::Result<_> { down.call() })).1);
        assert_eq!(waits, awaited(async { retrying!($($options)*, later(down.call()).await) }).1);
        assert_eq!(waits, awaited(retrying!($($options)*, async move { down.call() })).1);
        waits
    }};
}

#[test]
fn schedules_and_limits() {
    let (policy, own) = (Policy::new().backoff(Backoff::Fixed).max_attempts(2), [secs(7), secs(1)]);
    assert_eq!(
        waits!(
            max_attempts = 4,
            backoff = "exponential",
            base_delay = "1s",
            factor = 3,
            max_delay = "5s"
        ),
        [secs(1), secs(3), secs(5)]
    );
    assert_eq!(waits!(policy = policy), [millis(100)]);
    assert_eq!(waits!(backoff = own), own);
    assert_eq!(waits!(backoff = "fixed", base_delay = secs(1), max_elapsed = "4s"), [secs(1); 4]);
}

#[test]
fn filters_and_hints() {
    assert_eq!(waits!(on = TransientError).len(), 2);
    assert_eq!(waits!(on = retry_runtime::NotApplied), []);
    assert_eq!(waits!(except = io::ErrorKind::ConnectionReset), []);
    assert_eq!(waits!(when = |error| error.kind() == io::ErrorKind::NotFound), []);
    assert_eq!(
        waits!(classify = |_| Verdict::transient().after(secs(9)), max_retry_after = "8s"),
        []
    );
}

#[test]
fn an_option_is_evaluated_once_before_the_code() {
    let mut log = Vec::new();
    timed(|| {
        retrying!(
            max_attempts = {
                log.push("option");
                2
            },
            {
                log.push("code");
                None::<()>
            }
        )
    });
    assert_eq!(log, ["option", "code", "code"]);
}

#[test]
fn until_polls() {
    let job = Flaky::failing(0);
    assert_eq!(timed(|| retrying!(until = |count| *count == 2, job.call())).0.unwrap(), 2);
    let (result, _) =
        awaited(retrying!(until = |count| count.is_power_of_two(), async { job.call() }));
    assert_eq!(result.unwrap(), 4);
}

#[test]
fn the_last_hooks_may_consume_what_the_code_borrowed() {
    let (down, job, mut dead) = (Flaky::down(), String::from("job"), Vec::new());
    let cached = String::from("cached");
    let (result, _) = timed(|| {
        retrying!(
            on_give_up = |error, attempt| dead.push((job, error.kind(), attempt.stop_reason())),
            fallback = |_| Ok(cached),
            down.call().map(|_| format!("{job}{cached}"))
        )
    });
    assert_eq!(result.unwrap(), "cached");
    let reason = Some(StopReason::AttemptsExhausted);
    assert_eq!(dead, [("job".to_owned(), io::ErrorKind::ConnectionReset, reason)]);
}

#[test]
fn on_retry_may_fail() {
    let (down, refresh) = (Flaky::down(), || Err::<u32, _>(std::fmt::Error));
    let mut token = 0;
    let (result, _) = timed(|| -> anyhow::Result<u32> {
        retrying!(on_retry = |_, _| token = refresh()?, Ok(down.call()? + token))
    });
    assert!(result.unwrap_err().is::<std::fmt::Error>());
    assert_eq!(down.calls(), 1);
}

#[test]
fn timeouts() {
    let (result, waits) = awaited(async {
        retrying!(attempt_timeout = "1s", backoff = "none", pending::<anyhow::Result<()>>().await)
    });
    assert_eq!(result.unwrap_err().downcast_ref(), Some(&RetryError::timed_out(true)));
    assert_eq!(waits.len(), 2);
    let (result, waits) =
        awaited(retrying!(total_timeout = "1s", async { pending::<io::Result<()>>().await }));
    assert_eq!((result.unwrap_err().kind(), waits), (io::ErrorKind::TimedOut, vec![]));
}

#[test]
fn guards_in_local_variables() {
    let (breaker, bulkhead) = (CircuitBreaker::consecutive(1, secs(60)), Bulkhead::new(1));
    let down = Flaky::down();
    timed(|| {
        for _ in 0..2 {
            let result = retrying!(breaker = breaker, bulkhead = &bulkhead, {
                assert_eq!(bulkhead.in_use(), 1);
                down.call()
            });
            assert!(result.is_err());
        }
        assert_eq!(breaker.state(), BreakerState::Open);
    });
    assert_eq!(down.calls(), 3);
}

#[test]
fn a_bare_budget_belongs_to_its_site_and_its_virtual_clock() {
    let down = Flaky::down();
    let first = || retrying!(budget, max_attempts = 99, backoff = "none", down.call());
    let second = || retrying!(max_attempts = 99, backoff = "none", budget, down.call());
    let waits = |calls: &[&dyn Fn() -> io::Result<u32>]| {
        timed(|| assert!(calls.iter().all(|call| call().is_err()))).1.len()
    };
    // Each `timed` has a clock of its own, and so a budget of its own.
    assert_eq!(
        [waits(&[&first]), waits(&[&first, &first]), waits(&[&first, &second])],
        [10, 10, 20]
    );
}

#[test]
fn a_hedge_races_a_second_copy() {
    let (hedge, copies) = (Hedge::after(secs(1)), Flaky::failing(1));
    let (result, waits) = awaited(async {
        retrying!(hedge = hedge, {
            match copies.call() {
                Ok(copy) => Ok::<_, io::Error>(copy),
                Err(_) => pending().await,
            }
        })
    });
    assert_eq!((result.unwrap(), waits), (2, vec![]));
}

#[test]
fn sleep_log_error_and_crate() {
    use retry_runtime as renamed;

    let (flaky, mut slept) = (Flaky::failing(1), Vec::new());
    let (result, logs) = Logs::capture(|| {
        retrying!(
            crate = renamed,
            log_error,
            backoff = "fixed",
            sleep = |wait| slept.push(wait),
            flaky.call()
        )
    });
    assert_eq!((result.unwrap(), slept), (2, vec![millis(100)]));
    assert!(!logs.matching("error=connection reset").is_empty(), "{logs:#?}");
}
