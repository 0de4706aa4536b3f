//! A breaker counts the service's health, and not the filter's choice.

use std::io::ErrorKind::{ConnectionRefused, ConnectionReset};

use retry_runtime::{NotApplied, PermanentError, TransientError};

use super::{
    BreakerState, CircuitBreaker, Flaky, RetryError, VirtualTime, ending, in_both_forms, io, retry,
    secs,
};

#[derive(Debug, PartialEq)]
enum Counted {
    Failure,
    Answer,
    Neither,
}

#[retry(breaker = breaker, max_attempts = 1)]
fn fail(breaker: &CircuitBreaker) -> Option<()> {
    None
}

/// How `call` counts, which must be the same in a run of failures and as a probe.
fn counted(call: impl Fn(&VirtualTime, &CircuitBreaker)) -> Counted {
    let (time, breaker) = (VirtualTime::new(), CircuitBreaker::consecutive(2, secs(30)));
    time.run(|| {
        fail(&breaker);
        call(&time, &breaker);
        let at_once = breaker.state();
        fail(&breaker);
        let (counted, after_probe) = match (at_once, breaker.state()) {
            (BreakerState::Open, _) => (Counted::Failure, BreakerState::Open),
            (_, BreakerState::Open) => (Counted::Neither, BreakerState::HalfOpen),
            _ => (Counted::Answer, BreakerState::Closed),
        };
        fail(&breaker);
        time.advance(secs(30));
        call(&time, &breaker);
        assert_eq!(breaker.state(), after_probe, "after a probe");
        counted
    })
}

fn permanent() -> io::Error {
    PermanentError::new("bad request").into()
}

fn unknown() -> io::Error {
    io::Error::other("strange")
}

macro_rules! assert_counted {
    ($([$($filter:tt)*] $error:expr => $expected:ident,)+) => {$({
        maybe_async! {
            #[retry(breaker = breaker, $($filter)*)]
            fn call(breaker: &CircuitBreaker) -> io::Result<()> { Err($error.into()) }
        }
        let counted = counted(|time, breaker| assert!(finish_on!(time, call(breaker)).is_err()));
        assert_eq!(counted, Counted::$expected, "{}", stringify!($($filter)*, $error));
    })+};
}

in_both_forms! {
    #[test]
    fn a_transient_error_is_a_failure_even_if_it_is_not_retried() {
        assert_counted! {
            [on = NotApplied] ConnectionReset => Failure,
            [on = io::ErrorKind::NotFound] ConnectionRefused => Failure,
            [except = io::ErrorKind::ConnectionReset] ConnectionReset => Failure,
            [when = |_| false] ConnectionReset => Failure,
        }
    }

    #[test]
    fn so_is_any_error_that_the_filter_would_retry() {
        assert_counted! {
            [] unknown() => Failure,
            [on = _] permanent() => Failure,
            [on = TransientError | io::ErrorKind::Other] unknown() => Failure,
        }
    }

    #[test]
    fn another_error_is_an_answer_unless_a_class_filter_found_no_verdict() {
        assert_counted! {
            [] permanent() => Answer,
            [on = TransientError] permanent() => Answer,
            [on = io::ErrorKind::NotFound] unknown() => Answer,
            [on = TransientError, except = io::ErrorKind::Other] unknown() => Answer,
            [on = TransientError] unknown() => Neither,
            [on = NotApplied] unknown() => Neither,
        }
    }

    #[test]
    fn a_nested_refusal_is_never_an_answer() {
        assert_counted! {
            [] RetryError::circuit_open(false) => Neither,
            [on = TransientError] RetryError::circuit_open(true) => Neither,
            [on = TransientError] RetryError::bulkhead_full(false) => Neither,
            [on = _] RetryError::circuit_open(false) => Neither,
            [on = TransientError] RetryError::bulkhead_full(true) => Failure,
        }
    }

    #[test]
    fn ten_failed_attempts_in_a_row_are_one_failed_call() {
        maybe_async! {
            #[retry(breaker = breaker, max_attempts = attempts)]
            fn call(breaker: &CircuitBreaker, attempts: u32, flaky: &Flaky) -> io::Result<u32> { flaky.call() }
        }
        let run = |failures_to_open, attempts, failures| {
            let (breaker, flaky) = (CircuitBreaker::consecutive(failures_to_open, secs(9999)), Flaky::failing(failures));
            let _ = finish!(call(&breaker, attempts, &flaky));
            (flaky.calls(), breaker.state())
        };
        assert_eq!(run(3, u32::MAX, 1000), (30, BreakerState::Open));
        assert_eq!(run(3, u32::MAX, 29), (30, BreakerState::Closed));
        assert_eq!(run(2, 10, 1000), (10, BreakerState::Closed));
        assert_eq!(run(2, 11, 1000), (11, BreakerState::Open));
    }

    #[test]
    fn an_answer_starts_the_ten_again() {
        maybe_async! {
            #[retry(breaker = breaker, max_attempts = 100, attempt = attempt, until = |()| false)]
            fn poll(breaker: &CircuitBreaker) -> io::Result<()> {
                if attempt.number().is_multiple_of(10) { Ok(()) } else { Err(ConnectionReset.into()) }
            }
        }
        let breaker = CircuitBreaker::consecutive(1, secs(9999));
        assert_eq!(ending(finish!(poll(&breaker))), Some(RetryError::NotReady));
        assert_eq!(breaker.state(), BreakerState::Closed);
    }
}

#[test]
fn a_timeout_is_a_failure_even_if_it_is_not_retried() {
    #[retry(breaker = breaker, attempt_timeout = "1s", on = NotApplied)]
    async fn write(breaker: &CircuitBreaker) -> io::Result<()> {
        std::future::pending().await
    }
    #[retry(breaker = breaker, attempt_timeout = "1s", when = |_| false)]
    async fn opaque(breaker: &CircuitBreaker) -> Result<(), String> {
        std::future::pending().await
    }
    use futures::executor::block_on;
    assert_eq!(counted(|_, breaker| assert!(block_on(write(breaker)).is_err())), Counted::Failure);
    assert_eq!(counted(|_, breaker| assert!(block_on(opaque(breaker)).is_err())), Counted::Failure);
}
