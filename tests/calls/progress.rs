//! `progressed()`, `reset_after` and `applied()`.

use std::io::ErrorKind::{ConnectionRefused, ConnectionReset};

use retry_runtime::{
    Attempt, BreakerState, Budget, CircuitBreaker, NotApplied, PermanentError, RetryError,
    TransientError,
};

use super::{Duration, Flaky, VirtualTime, in_both_forms, io, retry, secs};

/// Fails, having made progress if the attempt's number is among `useful`.
fn work(attempt: &Attempt, useful: &[u32]) -> io::Result<()> {
    if useful.contains(&attempt.number()) {
        attempt.progressed();
    }
    Err(ConnectionReset.into())
}

/// Fails with `kind`, after the attempt's number of `seconds`. Past their end, it fails at once.
fn session(
    time: &VirtualTime,
    attempt: &Attempt,
    seconds: &[u64],
    kind: io::ErrorKind,
) -> io::Result<()> {
    time.advance(secs(seconds.get(attempt.number() as usize - 1).copied().unwrap_or(0)));
    Err(kind.into())
}

fn seconds(time: &VirtualTime) -> Vec<u64> {
    time.waits().iter().map(Duration::as_secs).collect()
}

in_both_forms! {
    #[test]
    fn progress_restores_the_first_wait_and_all_the_attempts() {
        maybe_async! {
            #[retry(attempt = attempt, backoff = "exponential", base_delay = "1s", on_give_up = |_, last| *made = last.number())]
            fn call(useful: &[u32], made: &mut u32) -> io::Result<()> { work(attempt, useful) }
        }
        let (time, mut made) = (VirtualTime::new(), 0);
        assert!(finish_on!(time, call(&[3, 5], &mut made)).is_err());
        assert_eq!((seconds(&time), made), (vec![1, 2, 1, 2, 1, 2], 7));
    }

    #[test]
    fn progress_restarts_a_list_of_waits_and_an_iterator() {
        maybe_async! {
            #[retry(attempt = attempt, backoff = [secs(1), secs(5)])]
            fn list(useful: &[u32]) -> io::Result<()> { work(attempt, useful) }
        }
        maybe_async! {
            #[retry(attempt = attempt, max_attempts = 4, backoff = (1..).map(secs))]
            fn endless(useful: &[u32]) -> io::Result<()> { work(attempt, useful) }
        }
        let time = VirtualTime::new();
        assert!(finish_on!(time, list(&[3])).is_err() && finish_on!(time, endless(&[3])).is_err());
        assert_eq!(seconds(&time), [1, 5, 1, 5, 1, 2, 1, 2, 3]);
    }

    #[test]
    fn progress_restarts_max_elapsed() {
        maybe_async! {
            #[retry(keep = left, attempt = attempt, max_elapsed = "10s", backoff = "fixed", base_delay = "4s")]
            fn call(left: &mut Vec<u64>) -> io::Result<()> {
                left.push(attempt.time_left().unwrap().as_secs());
                work(attempt, &[3])
            }
        }
        let mut left = vec![];
        assert!(finish!(call(&mut left)).is_err());
        assert_eq!(left, [10, 6, 2, 6, 2]);
    }

    #[test]
    fn progress_overrules_no_filter_no_hint_and_no_limit_of_one() {
        maybe_async! {
            #[retry(attempt = attempt, max_attempts = limit, backoff = "none")]
            fn call(flaky: &Flaky, limit: u32, error: fn() -> anyhow::Error) -> anyhow::Result<u32> {
                attempt.progressed();
                flaky.call_or(error)
            }
        }
        let (time, flaky) = (VirtualTime::new(), Flaky::failing(4));
        assert!(finish!(call(&flaky, 3, || PermanentError::new("gone").into())).is_err());
        assert!(finish!(call(&flaky, 3, || TransientError::new("busy").after(secs(61)).into())).is_err());
        assert!(finish!(call(&flaky, 1, || TransientError::new("busy").into())).is_err());
        let hinted = finish_on!(time, call(&flaky, 3, || TransientError::new("busy").after(secs(5)).into()));
        assert_eq!((hinted.unwrap(), seconds(&time)), (5, vec![5]));
    }

    #[test]
    fn progress_keeps_a_breaker_closed_and_feeds_a_budget() {
        maybe_async! {
            #[retry(attempt = attempt, breaker = breaker, budget = budget, backoff = "none")]
            fn call(flaky: &Flaky, breaker: &CircuitBreaker, budget: &Budget) -> io::Result<u32> {
                attempt.progressed();
                flaky.call()
            }
        }
        let (breaker, budget) = (CircuitBreaker::consecutive(1, secs(60)), Budget::new(2, 1.0));
        assert_eq!(finish!(call(&Flaky::failing(30), &breaker, &budget)).unwrap(), 31);
        assert_eq!(breaker.state(), BreakerState::Closed);
    }

    #[test]
    fn progress_clears_a_breakers_count_and_closes_it_after_a_probe() {
        maybe_async! {
            #[retry(attempt = attempt, breaker = breaker, backoff = "none", on_retry = |_, _| states.push(breaker.state()))]
            fn call(breaker: &CircuitBreaker, useful: &[u32], states: &mut Vec<BreakerState>) -> io::Result<()> {
                work(attempt, useful)
            }
        }
        let (time, breaker) = (VirtualTime::new(), CircuitBreaker::consecutive(2, secs(60)));
        for (useful, state) in [(&[][..], BreakerState::Closed), (&[1], BreakerState::Closed), (&[], BreakerState::Open)] {
            assert!(finish_on!(time, call(&breaker, useful, &mut vec![])).is_err());
            assert_eq!(time.run(|| breaker.state()), state);
        }
        time.advance(secs(61));
        let mut states = vec![];
        assert!(finish_on!(time, call(&breaker, &[1], &mut states)).is_err());
        assert_eq!(states, [BreakerState::Closed; 2]);
    }

    #[test]
    fn progress_extends_polling_and_a_hook_cannot_claim_it() {
        maybe_async! {
            #[retry(attempt = attempt, until = |percent| *percent == 100, on_retry = |_, failed| failed.progressed())]
            fn poll(percents: &[u32], seen: &mut u32) -> io::Result<u32> {
                let percent = percents[attempt.number() as usize - 1];
                if std::mem::replace(seen, percent) < percent {
                    attempt.progressed();
                }
                Ok(percent)
            }
        }
        assert_eq!(finish!(poll(&[10, 10, 20, 20, 30, 100], &mut 0)).unwrap(), 100);
        assert!(finish!(poll(&[10, 10, 10, 100], &mut 0)).is_err());
    }

    #[test]
    fn an_attempt_that_ran_long_counts_as_progress() {
        maybe_async! {
            #[retry(attempt = attempt, reset_after = "1m", backoff = "exponential", base_delay = "1s")]
            fn call(time: &VirtualTime, lasting: &[u64], kind: io::ErrorKind) -> io::Result<()> {
                session(time, attempt, lasting, kind)
            }
        }
        for (lasting, kind, waits) in [
            (&[0, 0, 60, 3600][..], ConnectionReset, &[1, 2, 1, 1, 2][..]),
            (&[59, 59, 59], ConnectionReset, &[1, 2]),
            (&[60, 60, 60], ConnectionRefused, &[1, 2]),
        ] {
            let time = VirtualTime::new();
            assert!(finish_on!(time, call(&time, lasting, kind)).is_err());
            assert_eq!(seconds(&time), waits);
        }
    }

    #[test]
    fn a_slow_refusal_is_no_progress_under_a_wildcard_either() {
        maybe_async! {
            #[retry(on = _, attempt = attempt, reset_after = "1m")]
            fn call(time: &VirtualTime) -> io::Result<()> { session(time, attempt, &[60; 9], ConnectionRefused) }
        }
        let time = VirtualTime::new();
        assert!(finish_on!(time, call(&time)).is_err());
        assert_eq!(time.waits().len(), 2);
    }

    #[test]
    fn neither_a_wait_nor_a_hook_counts_towards_reset_after() {
        maybe_async! {
            #[retry(reset_after = "1m", backoff = [secs(90); 2], on_retry = |_, _| time.advance(secs(90)))]
            fn call(time: &VirtualTime, flaky: &Flaky) -> io::Result<u32> { flaky.call() }
        }
        let (time, flaky) = (VirtualTime::new(), Flaky::failing(9));
        assert!(finish_on!(time, call(&time, &flaky)).is_err());
        assert_eq!(flaky.calls(), 3);
    }

    #[test]
    fn reset_after_restarts_a_list_of_waits_and_max_elapsed() {
        maybe_async! {
            #[retry(reset_after = "1m", backoff = [secs(1), secs(2)], max_elapsed = "10s")]
            fn call(time: &VirtualTime, flaky: &Flaky) -> io::Result<u32> {
                time.advance(secs(if flaky.calls() == 2 { 3600 } else { 0 }));
                flaky.call()
            }
        }
        let time = VirtualTime::new();
        assert!(finish_on!(time, call(&time, &Flaky::down())).is_err());
        assert_eq!(seconds(&time), [1, 2, 1, 2]);
    }

    #[test]
    fn nothing_is_retried_once_it_has_been_applied() {
        maybe_async! {
            #[retry(attempt = attempt, on = _, budget = budget, on_retry = |_, _| *retries += 1)]
            fn call(write: &Flaky, confirm: &Flaky, budget: &Budget, retries: &mut u32) -> io::Result<u32> {
                write.call()?;
                attempt.applied();
                attempt.progressed();
                confirm.call()
            }
        }
        let (write, budget, mut retries) = (Flaky::failing(1), Budget::new(5, 0.0), 0);
        let error = finish!(call(&write, &Flaky::down(), &budget, &mut retries)).unwrap_err();
        assert_eq!((error.kind(), write.calls(), retries), (ConnectionReset, 2, 1));
        assert_eq!(finish!(call(&write, &Flaky::failing(0), &budget, &mut retries)).unwrap(), 1);
    }

    #[test]
    fn applied_outranks_not_applied_until_and_none() {
        maybe_async! {
            #[retry(attempt = attempt, on = NotApplied, until = |_| false)]
            fn call(flaky: &Flaky) -> io::Result<u32> {
                attempt.applied();
                flaky.call_or(|| ConnectionRefused.into())
            }
        }
        maybe_async! {
            #[retry(attempt = attempt)]
            fn optional(flaky: &Flaky) -> Option<u32> { attempt.applied(); flaky.call().ok().and(None) }
        }
        let flaky = Flaky::failing(1);
        assert!(finish!(call(&flaky)).is_err() && finish!(call(&flaky)).is_err());
        assert_eq!((finish!(optional(&flaky)), flaky.calls()), (None, 3));
    }

    #[test]
    fn on_retry_can_find_that_it_was_applied_after_all() {
        maybe_async! {
            #[retry(budget = budget, on_retry = |_, attempt| attempt.applied(), fallback = |_| Ok(0))]
            fn call(flaky: &Flaky, budget: &Budget) -> io::Result<u32> { flaky.call() }
        }
        let (time, flaky, budget) = (VirtualTime::new(), Flaky::failing(1), Budget::new(5, 0.0));
        assert_eq!(finish_on!(time, call(&flaky, &budget)).unwrap(), 0);
        assert_eq!((flaky.calls(), time.waits(), time.run(|| budget.available())), (1, vec![], 5));
    }
}

#[tokio::test]
async fn the_total_timeout_stands_whatever_the_progress() {
    #[retry(attempt = attempt, total_timeout = "10s", backoff = "fixed", base_delay = "3s")]
    async fn call() -> io::Result<()> {
        attempt.progressed();
        Err(ConnectionReset.into())
    }
    let time = VirtualTime::new();
    assert_eq!(time.run_async(call()).await.unwrap_err().kind(), ConnectionReset);
    assert_eq!(seconds(&time), [3; 3]);
}

#[tokio::test]
async fn an_attempt_that_times_out_has_progressed_only_if_it_says_so() {
    #[retry(attempt = attempt, attempt_timeout = "2m", reset_after = "1m", backoff = "linear", base_delay = "1s")]
    async fn call(useful: &[u32]) -> io::Result<()> {
        let _ = work(attempt, useful);
        std::future::pending().await
    }
    let time = VirtualTime::new();
    assert!(time.run_async(call(&[])).await.is_err() && time.run_async(call(&[2])).await.is_err());
    assert_eq!(seconds(&time), [1, 2, 1, 1, 2]);
}

#[tokio::test]
async fn an_attempt_that_times_out_after_applying_is_not_retried() {
    #[retry(attempt = attempt, attempt_timeout = "1s")]
    async fn call() -> anyhow::Result<()> {
        attempt.applied();
        std::future::pending().await
    }
    let time = VirtualTime::new();
    let error = time.run_async(call()).await.unwrap_err();
    assert_eq!(error.downcast_ref(), Some(&RetryError::timed_out(true)));
    assert_eq!(time.elapsed(), secs(1));
}
