use std::future::pending;
use std::sync::{Arc, LazyLock};

use retry_runtime::test_util::VirtualTime;
use retry_runtime::{BreakerState, Budget, Bulkhead, CircuitBreaker, NotApplied, TransientError};
use tokio::time::Instant;

use super::*;

in_both_forms! {
    maybe_async! {
        #[retry(with = retry)]
        fn call(retry: &Retry, flaky: &Flaky) -> io::Result<u32> { flaky.call() }
    }

    #[test]
    fn it_gives_the_policy_and_options_override_it() {
        maybe_async! {
            #[retry(with = retry, max_attempts = 2, base_delay = delay)]
            fn overridden(retry: &Retry, delay: Option<Duration>) -> Option<()> { None }
        }
        let (retry, time) = (Retry::new(every(secs(1)).max_attempts(4)), VirtualTime::new());
        finish_on!(time, call(&retry, &Flaky::down())).unwrap_err();
        finish_on!(time, overridden(&retry, None));
        finish_on!(time, overridden(&retry, Some(secs(7))));
        assert_eq!(time.waits(), [1, 1, 1, 1, 7].map(secs));
    }

    #[test]
    fn clones_share_the_guards() {
        let retry = Retry::default().breaker(CircuitBreaker::consecutive(1, secs(30)));
        finish!(call(&retry.clone(), &Flaky::down())).unwrap_err();
        assert_eq!(ending(finish!(call(&retry, &Flaky::failing(0)))), Some(RetryError::circuit_open(false)));

        let (retry, down) = (Retry::default().budget(Budget::new(3, 0.0)), Flaky::down());
        assert!((0..5).all(|_| finish!(call(&retry.clone().name("other"), &down)).is_err()));
        assert_eq!(down.calls(), 5 + 3);
    }

    #[test]
    fn a_guard_beside_it_replaces_its_own() {
        maybe_async! {
            #[retry(with = retry, breaker = breaker)]
            fn guarded(retry: &Retry, breaker: &CircuitBreaker) -> Option<()> { None }
        }
        let [own, beside] = [(); 2].map(|()| CircuitBreaker::consecutive(1, secs(3600)));
        let retry = Retry::default().breaker(own);
        finish!(guarded(&retry, &beside));
        assert_eq!((retry.get_breaker().unwrap().state(), beside.state()), (BreakerState::Closed, BreakerState::Open));
    }

    #[test]
    fn its_bulkhead_has_a_place_taken_while_the_body_runs() {
        maybe_async! {
            #[retry(with = retry)]
            fn outer(retry: &Retry) -> io::Result<Option<RetryError>> {
                Ok(ending(settle!(call(retry, &Flaky::failing(0)))))
            }
        }
        let retry = Retry::default().bulkhead(Bulkhead::new(1));
        assert_eq!(finish!(outer(&retry)).unwrap(), Some(RetryError::bulkhead_full(false)));
        finish!(call(&retry, &Flaky::failing(0))).unwrap();
    }

    #[test]
    fn it_can_be_a_static_a_field_a_pointer_or_absent() {
        static FIXED: Retry = Retry::new(Policy::new().max_attempts(4)).budget(Budget::new(99, 0.1));
        static LAZY: LazyLock<Retry> = LazyLock::new(|| FIXED.clone());
        struct Client { retry: Option<Arc<Retry>>, calls: u32 }
        impl Client {
            maybe_async! {
                #[retry(with = self.retry)]
                fn get(&mut self) -> Option<()> { self.calls += 1; None }
            }
        }
        maybe_async! { #[retry(with = FIXED)] fn fixed(flaky: &Flaky) -> io::Result<u32> { flaky.call() } }
        maybe_async! { #[retry(with = LAZY)] fn lazy(flaky: &Flaky) -> io::Result<u32> { flaky.call() } }
        assert_eq!(finish!(fixed(&Flaky::failing(3))).unwrap(), 4);
        assert_eq!(finish!(lazy(&Flaky::failing(3))).unwrap(), 4);
        for (retry, calls) in [(Some(Arc::new(FIXED.clone())), 4), (None, 3)] {
            let mut client = Client { retry, calls: 0 };
            finish!(client.get());
            assert_eq!(client.calls, calls);
        }
    }

    #[test]
    fn its_name_and_quiet_reach_the_events() {
        let levels = |retry: Retry| {
            let (_, logs) = Logs::capture(|| finish!(call(&retry.name("store"), &Flaky::down())));
            assert_eq!(logs.matching("name=\"store\"").len(), logs.0.len());
            logs.0.iter().map(|line| line.split(' ').next().unwrap().to_owned()).collect::<Vec<_>>()
        };
        assert_eq!(levels(Retry::default()), ["WARN", "WARN", "ERROR"]);
        assert_eq!(levels(Retry::default().quiet()), ["DEBUG"; 3]);
        assert_eq!(levels(Policy::new().max_attempts(1).into()), ["DEBUG"]);
    }

    #[test]
    fn quiet_is_also_an_option() {
        maybe_async! {
            #[retry(on = TransientError, quiet = is_quiet)]
            fn fetch(is_quiet: bool, flaky: &Flaky) -> io::Result<u32> { flaky.call() }
        }
        let debug_events = |is_quiet| Logs::capture(|| finish!(fetch(is_quiet, &Flaky::down()))).1.matching("DEBUG").len();
        assert_eq!([true, false].map(debug_events), [3, 0]);
    }

    #[test]
    fn the_body_and_the_hooks_know_the_most_attempts() {
        macro_rules! seen {
            ($policy:expr) => {{
                let mut seen = Vec::new();
                let _: Option<()> = VirtualTime::new().run(|| retrying!(
                    policy = $policy,
                    attempt = attempt,
                    on_give_up = |_, last| seen.push(last.max_attempts()),
                    { if attempt.number() == 1 { seen.push(attempt.max_attempts()) } None }
                ));
                seen
            }};
        }
        assert_eq!(seen!(Policy::new()), [Some(3); 2]);
        assert_eq!(seen!(every(secs(1)).max_attempts(5)), [Some(5); 2]);
        assert_eq!(seen!(every(secs(1)).max_elapsed(secs(9))), [None; 2]);
        assert_eq!(retrying!(backoff = [secs(1); 6], attempt = at, at.max_attempts()), Some(7));
    }
}

#[tokio::test(start_paused = true)]
async fn its_timeouts_cancel_async_attempts_and_calls() {
    async fn hang(retry: &Retry) -> (Option<RetryError>, Duration) {
        let start = Instant::now();
        (
            ending::<()>(retrying!(with = retry, on = TransientError, pending().await)),
            start.elapsed(),
        )
    }
    let retry = Retry::new(every(secs(1))).attempt_timeout(secs(2));
    assert_eq!(hang(&retry).await, (Some(RetryError::timed_out(true)), secs(8)));
    assert_eq!(hang(&retry.clone().total_timeout(secs(4))).await.1, secs(4));
    assert_eq!(hang(&retry).await.1, secs(8));

    let start = Instant::now();
    let write: io::Result<()> =
        retrying!(with = retry, on = NotApplied, attempt_timeout = "5s", pending().await);
    assert_eq!((write.is_err(), start.elapsed()), (true, secs(5)));
}

#[test]
fn in_a_sync_function_its_timeouts_limit_the_waits_and_show_in_time_left() {
    let retry = Retry::new(every(secs(4)).max_attempts(99))
        .attempt_timeout(secs(3))
        .total_timeout(secs(10));
    let (time, flaky, mut left) = (VirtualTime::new(), Flaky::down(), Vec::new());
    let outcome = time.run(|| {
        retrying!(with = retry, attempt = attempt, {
            left.push(attempt.time_left().unwrap());
            flaky.call()
        })
    });
    assert_eq!(outcome.unwrap_err().kind(), io::ErrorKind::ConnectionReset);
    assert_eq!(left, [3, 3, 2].map(secs));
}
