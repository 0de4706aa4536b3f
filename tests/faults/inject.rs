//! What each fault does to an attempt, and to the call around it.

use retry_runtime::{BreakerState, Bulkhead, CircuitBreaker, Verdict};

use super::*;

in_both_forms! {
    maybe_async! {
        #[retry(on = TransientError, backoff = "fixed", base_delay = "1s")]
        fn charge(bank: &Bank) -> io::Result<u32> { bank.charge() }
    }
    maybe_async! {
        #[retry(on = NotApplied)]
        fn charge_once(bank: &Bank) -> io::Result<u32> { bank.charge() }
    }

    #[test]
    fn a_refusal_skips_the_body_and_a_lost_reply_runs_it() {
        let (time, bank) = (injecting("charge", [Fault::Refused, Fault::ReplyLost]), Bank::default());
        assert_eq!(finish_on!(time, charge(&bank)).unwrap(), 2);
        assert_eq!(time.waits(), [secs(1); 2]);
    }

    #[test]
    fn not_applied_retries_a_refusal_and_returns_a_lost_reply() {
        let faults = [Fault::Refused, Fault::ReplyLost];
        let (time, bank) = (injecting("charge_once", faults), Bank::default());
        let verdict = Verdict::of(&finish_on!(time, charge_once(&bank)).unwrap_err());
        assert!(verdict.is_transient() && !verdict.is_not_applied());
        assert_eq!(bank.charges(), 1);
    }

    #[test]
    fn a_throttle_is_waited_out_and_shows_in_the_error() {
        let (time, bank) = (injecting("charge", [Fault::Throttled(secs(20)); 3]), Bank::default());
        let verdict = Verdict::of(&finish_on!(time, charge(&bank)).unwrap_err());
        assert!(verdict.is_throttled() && verdict.is_not_applied());
        assert_eq!((verdict.retry_after(), bank.charges()), (Some(secs(20)), 0));
        assert!((secs(40)..=secs(44)).contains(&time.elapsed()));
    }

    #[test]
    fn faults_carry_over_to_later_calls_in_the_order_given() {
        let (time, bank) = (injecting("charge", [Fault::Refused; 3]), Bank::default());
        time.inject("charge", [Fault::ReplyLost]);
        assert!(finish_on!(time, charge(&bank)).is_err());
        assert_eq!(finish_on!(time, charge(&bank)).unwrap(), 2);
        assert_eq!(finish_on!(time, charge(&bank)).unwrap(), 3);
    }

    #[test]
    fn endless_faults_open_a_breaker() {
        maybe_async! {
            #[retry(breaker = breaker, bulkhead = bulkhead)]
            fn guarded(breaker: &CircuitBreaker, bulkhead: &Bulkhead) -> io::Result<()> { Ok(()) }
        }
        let (breaker, bulkhead) = (CircuitBreaker::consecutive(1, secs(600)), Bulkhead::new(1));
        let time = VirtualTime::new();
        time.inject("guarded", std::iter::repeat(Fault::Refused));
        let [first, second] = [(); 2].map(|()| finish_on!(time, guarded(&breaker, &bulkhead)).unwrap_err());
        assert_eq!(first.kind(), io::ErrorKind::ConnectionRefused);
        assert_eq!(second.downcast::<RetryError>().unwrap(), RetryError::circuit_open(false));
        assert_eq!(time.run(|| breaker.state()), BreakerState::Open);
    }

    #[test]
    fn a_nested_lost_reply_stops_an_enclosing_write() {
        maybe_async! {
            #[retry(on = NotApplied)]
            fn pay(bank: &Bank) -> io::Result<u32> { settle!(charge(bank)) }
        }
        let faults = [Fault::ReplyLost, Fault::Refused, Fault::Refused];
        let (time, bank) = (injecting("charge", faults), Bank::default());
        assert!(finish_on!(time, pay(&bank)).is_err());
        assert_eq!(bank.charges(), 1);
    }

    #[test]
    fn hooks_and_the_attempt_see_a_fault_as_any_failure() {
        maybe_async! {
            #[retry(attempt = attempt, on_retry = |error, _| seen.push(error.kind()), keep = seen)]
            fn observed(seen: &mut Vec<io::ErrorKind>) -> io::Result<(u32, Option<u32>)> {
                Ok((attempt.number(), attempt.max_attempts()))
            }
        }
        let (time, mut seen) = (injecting("observed", [Fault::ReplyLost, Fault::Refused]), Vec::new());
        assert_eq!(finish_on!(time, observed(&mut seen)).unwrap(), (3, Some(3)));
        assert_eq!(seen, [io::ErrorKind::ConnectionReset, io::ErrorKind::ConnectionRefused]);
    }

    #[test]
    fn clocks_on_parallel_threads_keep_their_faults_apart() {
        let together = std::sync::Barrier::new(3);
        std::thread::scope(|scope| {
            for lost in 0..3 {
                let together = &together;
                scope.spawn(move || {
                    let (time, bank) = (VirtualTime::new(), Bank::default());
                    time.inject("charge", vec![Fault::ReplyLost; lost as usize]);
                    together.wait();
                    assert_eq!(finish_on!(time, charge(&bank)).unwrap(), lost + 1);
                });
            }
        });
    }
}

#[retry]
async fn slow_charge(bank: &Bank) -> io::Result<u32> {
    tokio::task::yield_now().await;
    bank.charge()
}

#[tokio::test]
async fn concurrent_calls_each_keep_the_fault_that_they_drew() {
    let time = injecting("slow_charge", [Fault::ReplyLost, Fault::Refused]);
    let banks = [(); 3].map(|()| Bank::default());
    time.run_async(futures::future::join_all(banks.iter().map(slow_charge))).await;
    assert_eq!(banks.map(|bank| bank.charges()), [2, 1, 1]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn spawned_tasks_share_the_faults_of_their_clock() {
    let time = injecting("slow_charge", [Fault::ReplyLost; 2]);
    let spawn = |_| tokio::spawn(time.run_async(async { slow_charge(&Bank::default()).await }));
    let ended = futures::future::join_all((0..8).map(spawn)).await;
    assert_eq!(ended.into_iter().map(|it| it.unwrap().unwrap()).sum::<u32>(), 10);
}

#[test]
fn a_cancelled_call_leaves_its_fault_to_no_other() {
    let (time, bank) = (injecting("slow_charge", [Fault::ReplyLost]), Bank::default());
    // Both calls are at one address.
    let mut call = Box::pin(slow_charge(&bank));
    assert!(time.run(|| futures::FutureExt::now_or_never(call.as_mut())).is_none());
    call.set(slow_charge(&bank));
    assert_eq!(block_on(time.run_async(call)).unwrap(), 1);
}

#[test]
fn an_expression_goes_by_its_function() {
    fn blocking(bank: &Bank) -> io::Result<u32> {
        retrying!(bank.charge())
    }
    async fn awaiting(bank: &Bank) -> io::Result<u32> {
        retrying!(slow_charge(bank).await)?;
        retrying!(async || -> io::Result<_> { slow_charge(bank).await }).await
    }
    let (time, bank) = (injecting("blocking", [Fault::ReplyLost]), Bank::default());
    assert_eq!(time.run(|| blocking(&bank)).unwrap(), 2);
    time.inject("awaiting", [Fault::ReplyLost; 2]);
    assert_eq!(block_on(time.run_async(awaiting(&bank))).unwrap(), 6);
}
