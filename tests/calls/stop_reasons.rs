//! What `on_give_up` is told, and an `Attempt` made for testing a hook.

use retry_runtime::{
    Attempt, Budget, Bulkhead, CircuitBreaker, PermanentError, StopReason, TransientError, Verdict,
};

use super::{VirtualTime, in_both_forms, io, retry, secs};

fn reset() -> anyhow::Result<()> {
    Err(io::Error::from(io::ErrorKind::ConnectionReset).into())
}

/// The reason for which a call with these options ends, and the number of its last attempt.
macro_rules! stops {
    ([$($options:tt)*] $body:expr) => {{
        maybe_async! {
            #[retry(on_give_up = |_, last| seen.push((last.stop_reason().unwrap(), last.number())), $($options)*)]
            fn call(seen: &mut Vec<(StopReason, u32)>) -> anyhow::Result<()> { $body }
        }
        let mut seen = vec![];
        assert!(finish!(call(&mut seen)).is_err());
        assert_eq!(seen.len(), 1);
        seen[0]
    }};
}

in_both_forms! {
    #[test]
    fn the_error_decides() {
        assert_eq!(stops!([] Err(PermanentError::new("no").into())), (StopReason::Permanent, 1));
        assert_eq!(stops!([on = std::fmt::Error] reset()), (StopReason::NoFilterMatched, 1));
        assert_eq!(stops!([except = io::Error] reset()), (StopReason::NoFilterMatched, 1));
        assert_eq!(stops!([when = |_| false] reset()), (StopReason::NoFilterMatched, 1));
        assert_eq!(stops!([on = TransientError] Err(anyhow::anyhow!("odd"))), (StopReason::Unclassified, 1));
        assert_eq!(stops!([] Err(TransientError::new("busy").after(secs(61)).into())), (StopReason::HintTooLong, 1));
        assert_eq!(stops!([classify = |_| Verdict::transient().do_not_retry()] reset()), (StopReason::ServerForbade, 1));
    }

    #[test]
    fn a_limit_decides() {
        assert_eq!(stops!([] reset()), (StopReason::AttemptsExhausted, 3));
        assert_eq!(stops!([until = |()| false] Ok(())), (StopReason::AttemptsExhausted, 3));
        assert_eq!(stops!([backoff = [secs(1)]] reset()), (StopReason::ScheduleEnded, 2));
        assert_eq!(stops!([max_elapsed = "3s", backoff = "fixed", base_delay = "2s"] reset()), (StopReason::TimeLimit, 2));
    }

    #[test]
    fn the_body_or_a_hook_decides() {
        assert_eq!(stops!([attempt = attempt] { attempt.applied(); reset() }), (StopReason::Applied, 1));
        assert_eq!(stops!([on_retry = |_, _| reset()?] reset()), (StopReason::HookFailed, 1));
    }

    #[test]
    fn a_guard_decides() {
        static BUDGET: Budget = Budget::new(1, 0.0);
        static BREAKER: CircuitBreaker = CircuitBreaker::consecutive(1, secs(3600));
        static BULKHEAD: Bulkhead = Bulkhead::new(1);
        maybe_async! {
            #[retry(keep = seen, bulkhead = BULKHEAD)]
            fn while_full(seen: &mut Vec<(StopReason, u32)>) -> anyhow::Result<()> { settle!(crowded(seen)).or(Ok(())) }
        }
        maybe_async! {
            #[retry(bulkhead = BULKHEAD, on_give_up = |_, last| seen.push((last.stop_reason().unwrap(), last.number())))]
            fn crowded(seen: &mut Vec<(StopReason, u32)>) -> anyhow::Result<()> { Ok(()) }
        }
        assert_eq!(stops!([budget = BUDGET] reset()), (StopReason::BudgetEmpty, 2));
        assert_eq!(stops!([breaker = BREAKER] reset()), (StopReason::AttemptsExhausted, 3));
        assert_eq!(stops!([breaker = BREAKER] reset()), (StopReason::CircuitOpen, 0));
        let mut seen = vec![];
        finish!(while_full(&mut seen)).unwrap();
        assert_eq!(seen, [(StopReason::AttemptsExhausted, 3)]);
    }

    #[test]
    fn only_on_give_up_is_given_a_reason_and_only_on_retry_a_wait() {
        maybe_async! {
            #[retry(
                attempt = attempt, keep = seen,
                max_attempts = 2,
                on_retry = |_, at| seen.push((at.wait().is_some(), at.stop_reason().is_some())),
                on_give_up = |_, at| seen.push((at.wait().is_some(), at.stop_reason().is_some())),
            )]
            fn call(seen: &mut Vec<(bool, bool)>) -> Option<()> {
                seen.push((attempt.wait().is_some(), attempt.stop_reason().is_some()));
                None
            }
        }
        let mut seen = vec![];
        finish!(call(&mut seen));
        assert_eq!(seen, [(false, false), (true, false), (false, false), (false, true)]);
    }
}

#[test]
fn a_timeout_decides() {
    macro_rules! maybe_async {
        (#[$($attribute:tt)*] fn $($rest:tt)*) => { #[$($attribute)*] async fn $($rest)* };
    }
    macro_rules! finish {
        ($call:expr) => {
            futures::executor::block_on(VirtualTime::new().run_async($call))
        };
    }
    assert_eq!(
        stops!([total_timeout = "1s"] std::future::pending().await),
        (StopReason::TotalTimeout, 1)
    );
    assert_eq!(stops!([total_timeout = secs(0)] reset()), (StopReason::TotalTimeout, 0));
    assert_eq!(
        stops!([total_timeout = "1s", backoff = [secs(2)]] reset()),
        (StopReason::TimeLimit, 1)
    );
    assert_eq!(stops!([attempt_timeout = secs(0)] reset()), (StopReason::TimeLimit, 0));
    assert_eq!(
        stops!([attempt_timeout = "1s"] std::future::pending().await),
        (StopReason::AttemptsExhausted, 3)
    );
}

#[test]
fn an_attempt_can_be_made_for_testing_a_hook() {
    let view = |at: &Attempt| (at.number(), at.wait(), at.stop_reason(), at.time_left());
    let attempt = Attempt::new(2);
    attempt.progressed();
    attempt.applied();
    assert_eq!(view(&attempt), (2, None, None, None));
    assert_eq!(attempt.call_id(), attempt.call_id());
    assert_eq!(view(&attempt.with_wait(secs(1))), (2, Some(secs(1)), None, None));

    let time = VirtualTime::new();
    let last = time.run(|| Attempt::new(3).with_time_left(secs(9)));
    let last = last.with_stop_reason(StopReason::BudgetEmpty);
    time.advance(secs(4));
    assert_eq!(time.run(|| view(&last)), (3, None, Some(StopReason::BudgetEmpty), Some(secs(5))));
    assert_eq!(format!("{last}: {}", StopReason::BudgetEmpty), "3: budget empty");
}
