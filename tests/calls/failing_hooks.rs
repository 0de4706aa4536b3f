//! `?` in `on_retry`.

use std::fmt;

use retry_runtime::{BreakerState, Budget, CircuitBreaker, RetryError, StopReason};

use super::{Flaky, VirtualTime, in_both_forms, io, retry, secs};

/// Gives a token the first time, and then fails.
fn refresh(tokens: &mut u32) -> Result<u32, fmt::Error> {
    *tokens += 1;
    if *tokens == 1 { Ok(7) } else { Err(fmt::Error) }
}

in_both_forms! {
    #[test]
    fn the_hooks_error_ends_the_call_and_reaches_the_last_hooks() {
        maybe_async! {
            #[retry(
                max_attempts = 9, keep = log,
                on_retry = |_, _| token = refresh(tokens)?,
                on_give_up = |error, attempt| log.push(format!("{} {attempt} {:?}", error.is::<fmt::Error>(), attempt.stop_reason())),
                fallback = |error| Err(error.context("fell back")),
            )]
            fn call(flaky: &Flaky, mut token: u32, tokens: &mut u32, log: &mut Vec<String>) -> anyhow::Result<u32> {
                log.push(token.to_string());
                Ok(flaky.call()?)
            }
        }
        let (time, mut log) = (VirtualTime::new(), vec![]);
        let error = finish_on!(time, call(&Flaky::down(), 0, &mut 0, &mut log)).unwrap_err();
        assert!(error.is::<fmt::Error>() && error.to_string() == "fell back");
        assert_eq!(log, ["0", "7", "true 2 Some(HookFailed)"]);
        assert_eq!(time.waits().len(), 1);
    }

    #[test]
    fn each_way_of_failing_is_seen() {
        macro_rules! calls_under {
            ($hook:expr) => {{
                maybe_async! {
                    #[retry(on_retry = $hook)]
                    fn call(flaky: &Flaky) -> anyhow::Result<u32> { Ok(flaky.call()?) }
                }
                let flaky = Flaky::down();
                assert!(!finish!(call(&flaky)).unwrap_err().is::<io::Error>());
                flaky.calls()
            }};
        }
        assert_eq!(calls_under!(|_, _| { refresh(&mut 1)?; }), 1);
        assert_eq!(calls_under!(|_, at| { refresh(&mut (at.number() - 1))?; Ok(()) }), 2);
        assert_eq!(calls_under!(|_, at| if at.number() == 2 { anyhow::bail!("enough") }), 2);
        assert_eq!(calls_under!(|_, at| anyhow::ensure!(at.number() < 2)), 2);
        assert_eq!(calls_under!(|_, at| if at.number() == 2 { return Err(fmt::Error.into()); }), 2);
        assert_eq!(calls_under!(|_, at| { if at.number() == 1 { return Ok(()); } refresh(&mut 1)?; }), 2);
        assert_eq!(calls_under!(|_, _| -> anyhow::Result<()> { Err(fmt::Error.into()) }), 1);
    }

    #[test]
    fn in_a_function_that_gives_an_option_it_takes_an_option() {
        maybe_async! {
            #[retry(max_attempts = 9, on_retry = |_, _| host = spares.pop()?)]
            fn call(mut host: u32, spares: &mut Vec<u32>) -> Option<u32> { (host == 1).then_some(host) }
        }
        assert_eq!(finish!(call(3, &mut vec![1, 2])), Some(1));
        let time = VirtualTime::new();
        assert_eq!((finish_on!(time, call(3, &mut vec![2])), time.waits().len()), (None, 1));
    }

    #[test]
    fn the_retry_that_never_ran_costs_no_token_and_the_breaker_hears_the_failure() {
        maybe_async! {
            #[retry(budget = budget, breaker = breaker, on_retry = |_, _| { refresh(&mut 1)?; })]
            fn call(flaky: &Flaky, budget: &Budget, breaker: &CircuitBreaker) -> anyhow::Result<u32> { Ok(flaky.call()?) }
        }
        let (time, budget, breaker) = (VirtualTime::new(), Budget::new(5, 0.0), CircuitBreaker::consecutive(1, secs(60)));
        assert!(finish_on!(time, call(&Flaky::down(), &budget, &breaker)).is_err());
        assert_eq!(time.run(|| (budget.available(), breaker.state())), (5, BreakerState::Open));
    }
}

#[tokio::test]
async fn a_hook_that_awaits_fails_or_is_cancelled_by_the_total_timeout() {
    #[retry(
        total_timeout = "10s",
        on_retry = |_, _| { renew().await?; },
        on_give_up = |_, attempt| *reason = attempt.stop_reason(),
    )]
    async fn call(
        renew: impl AsyncFn() -> Result<u32, fmt::Error>,
        reason: &mut Option<StopReason>,
    ) -> anyhow::Result<u32> {
        Ok(Flaky::down().call()?)
    }
    let (time, mut reason) = (VirtualTime::new(), None);
    let error = time.run_async(call(async || refresh(&mut 1), &mut reason)).await.unwrap_err();
    assert_eq!((error.is::<fmt::Error>(), reason), (true, Some(StopReason::HookFailed)));

    let error = time.run_async(call(std::future::pending, &mut reason)).await.unwrap_err();
    assert_eq!(error.downcast_ref(), Some(&RetryError::timed_out(true)));
    assert_eq!((reason, time.elapsed()), (Some(StopReason::TotalTimeout), secs(10)));

    let error = time.run_async(call(async || Ok(7), &mut reason)).await.unwrap_err();
    assert_eq!((error.is::<io::Error>(), reason), (true, Some(StopReason::AttemptsExhausted)));
}
