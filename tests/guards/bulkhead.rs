use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use retry_runtime::{NotApplied, TransientError};

use super::{
    Budget, Bulkhead, Duration, Flaky, RetryError, begin, ending, in_both_forms, io, retry, secs,
    sleep,
};

#[retry(bulkhead = bulkhead, backoff = "fixed", base_delay = "1s")]
async fn occupy(bulkhead: &Bulkhead, flaky: &Flaky, takes: Duration) -> io::Result<u32> {
    sleep(takes).await;
    flaky.call()
}

#[retry(bulkhead = bulkhead)]
async fn hold(bulkhead: &Bulkhead) -> Option<()> {
    std::future::pending().await
}

in_both_forms! {
    #[test]
    fn no_more_than_the_limit_run_at_once() {
        maybe_async! {
            #[retry(bulkhead = bulkhead, max_attempts = "unlimited")]
            fn call(bulkhead: &Bulkhead, running: &AtomicUsize) -> io::Result<usize> {
                let now = running.fetch_add(1, SeqCst) + 1;
                std::thread::yield_now();
                running.fetch_sub(1, SeqCst);
                Ok(now)
            }
        }
        let (bulkhead, running) = (Bulkhead::new(2), AtomicUsize::new(0));
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| assert!((0..100).all(|_| finish!(call(&bulkhead, &running)).unwrap() <= 2)));
            }
        });
        assert_eq!(bulkhead.in_use(), 0);
    }

    #[test]
    fn a_nested_refusal_is_transient_and_not_applied_if_nothing_ran() {
        maybe_async! {
            #[retry(bulkhead = bulkhead, max_attempts = 1)]
            fn inner(bulkhead: &Bulkhead) -> io::Result<()> { Ok(()) }
        }
        maybe_async! {
            #[retry(on = NotApplied)]
            fn write(bulkhead: &Bulkhead, runs: &mut u32) -> io::Result<()> { *runs += 1; settle!(inner(bulkhead)) }
        }
        maybe_async! {
            #[retry(on = NotApplied)]
            fn write_after_attempt(runs: &mut u32) -> io::Result<()> { *runs += 1; Err(RetryError::bulkhead_full(true).into()) }
        }
        maybe_async! {
            #[retry(on = TransientError)]
            fn read_after_attempt(runs: &mut u32) -> io::Result<()> { *runs += 1; Err(RetryError::bulkhead_full(true).into()) }
        }
        let (bulkhead, mut runs) = (Bulkhead::new(1), [0; 3]);
        let _occupant = begin(hold(&bulkhead));
        assert_eq!(ending(finish!(write(&bulkhead, &mut runs[0]))), Some(RetryError::bulkhead_full(false)));
        assert!(finish!(write_after_attempt(&mut runs[1])).is_err());
        assert!(finish!(read_after_attempt(&mut runs[2])).is_err());
        assert_eq!(runs, [3, 1, 3]);
    }

    #[test]
    fn a_panic_frees_the_place() {
        maybe_async! { #[retry(bulkhead = bulkhead)] fn panics(bulkhead: &Bulkhead) -> io::Result<u32> { Ok(Flaky::down().call().unwrap()) } }
        let bulkhead = Bulkhead::new(0);
        assert!(std::panic::catch_unwind(|| finish!(panics(&bulkhead))).is_err());
        assert_eq!(bulkhead.in_use(), 0);
    }
}

#[tokio::test(start_paused = true)]
async fn a_place_is_held_during_an_attempt_and_not_during_a_wait() {
    let (bulkhead, down) = (Bulkhead::new(5), Flaky::down());
    let running = begin(occupy(&bulkhead, &down, secs(1)));
    let _waiting = begin(occupy(&bulkhead, &down, Duration::ZERO));
    assert_eq!((down.calls(), bulkhead.in_use()), (1, 1));
    drop(running);
    assert_eq!(bulkhead.in_use(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_full_bulkhead_is_retried_whatever_the_filter_and_uses_no_budget() {
    #[retry(bulkhead = bulkhead, budget = budget, on = NotApplied, when = |_| false, backoff = "fixed", base_delay = "1s")]
    async fn write(bulkhead: &Bulkhead, budget: &Budget) -> io::Result<()> {
        Ok(())
    }
    let (bulkhead, empty, healthy) = (Bulkhead::new(1), Budget::new(0, 0.0), Flaky::failing(0));
    let (_, written) =
        tokio::join!(biased; occupy(&bulkhead, &healthy, secs(1)), write(&bulkhead, &empty));
    assert!(written.is_ok());
    let (_, written) =
        tokio::join!(biased; occupy(&bulkhead, &healthy, secs(3)), write(&bulkhead, &empty));
    assert_eq!(ending(written), Some(RetryError::bulkhead_full(false)));
}

#[tokio::test(start_paused = true)]
async fn a_refusal_after_a_real_attempt_says_so() {
    let (bulkhead, down) = (Bulkhead::new(1), Flaky::down());
    let failed_once = begin(occupy(&bulkhead, &down, Duration::ZERO));
    let _occupant = begin(occupy(&bulkhead, &down, secs(99)));
    assert_eq!(ending(failed_once.await), Some(RetryError::bulkhead_full(true)));
}
