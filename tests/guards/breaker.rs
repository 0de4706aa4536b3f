use std::panic::AssertUnwindSafe;
use std::sync::Barrier;

use futures::FutureExt;
use retry_runtime::PermanentError;

use super::{
    BreakerState, Bulkhead, CircuitBreaker, Duration, Flaky, REFUSED, RetryError, VirtualTime,
    advance, begin, ending, in_both_forms, io, retry, secs, sleep,
};

const COOL_DOWN: Duration = secs(30);

in_both_forms! {
    maybe_async! {
        #[retry(breaker = breaker, backoff = "fixed", base_delay = "1s")]
        fn call(breaker: &CircuitBreaker, flaky: &Flaky) -> io::Result<u32> { flaky.call() }
    }
    maybe_async! {
        #[retry(breaker = breaker)]
        fn rejected(breaker: &CircuitBreaker) -> io::Result<u32> { Err(PermanentError::new("bad request").into()) }
    }

    fn opened(time: &VirtualTime) -> CircuitBreaker {
        let breaker = CircuitBreaker::consecutive(1, COOL_DOWN);
        assert_eq!(ending(finish_on!(time, call(&breaker, &Flaky::down()))), None);
        breaker
    }

    #[test]
    fn one_call_is_one_outcome_and_a_success_ends_the_run() {
        let breaker = CircuitBreaker::consecutive(2, COOL_DOWN);
        for failures in [9, 2, 9, 0, 9] {
            let _ = finish!(call(&breaker, &Flaky::failing(failures)));
            assert_eq!(breaker.state(), BreakerState::Closed);
        }
        let _ = finish!(call(&breaker, &Flaky::down()));
        assert_eq!(breaker.state(), BreakerState::Open);
    }

    #[test]
    fn an_open_breaker_neither_runs_nor_waits() {
        let (time, healthy) = (VirtualTime::new(), Flaky::failing(0));
        let (breaker, before) = (opened(&time), time.elapsed());
        assert_eq!(ending(finish_on!(time, call(&breaker, &healthy))), REFUSED);
        assert_eq!((healthy.calls(), time.elapsed()), (0, before));
    }

    #[test]
    fn a_probe_is_one_attempt_and_its_failure_reopens() {
        let (time, flaky) = (VirtualTime::new(), Flaky::failing(1));
        let breaker = opened(&time);
        time.advance(COOL_DOWN);
        assert_eq!(time.run(|| [breaker.state(), breaker.state()]), [BreakerState::HalfOpen; 2]);
        assert_eq!(finish_on!(time, call(&breaker, &flaky)).unwrap_err().kind(), io::ErrorKind::ConnectionReset);
        time.advance(secs(29));
        assert_eq!(ending(finish_on!(time, call(&breaker, &flaky))), REFUSED);
        time.advance(secs(1));
        assert_eq!((finish_on!(time, call(&breaker, &flaky)).unwrap(), breaker.state()), (2, BreakerState::Closed));
    }

    #[test]
    fn any_other_answer_closes_it_and_none_opens_it() {
        maybe_async! {
            #[retry(breaker = breaker, until = |()| false)]
            fn unready(breaker: &CircuitBreaker) -> io::Result<()> { Ok(()) }
        }
        let time = VirtualTime::new();
        let breaker = opened(&time);
        time.advance(COOL_DOWN);
        for _ in 0..2 {
            assert_eq!(finish_on!(time, rejected(&breaker)).unwrap_err().to_string(), "bad request");
            assert_eq!(ending(finish_on!(time, unready(&breaker))), Some(RetryError::NotReady));
            assert_eq!(breaker.state(), BreakerState::Closed);
        }
    }

    #[test]
    fn a_reset_closes_it() {
        let time = VirtualTime::new();
        let breaker = opened(&time);
        breaker.reset();
        assert_eq!(finish_on!(time, call(&breaker, &Flaky::failing(1))).unwrap(), 2);
    }

    #[test]
    fn hooks_and_the_fallback_see_a_refusal() {
        maybe_async! {
            #[retry(breaker = breaker, on_give_up = |error, attempt| *log = format!("{attempt}: {error}"), fallback = |_| Ok(7))]
            fn cached(breaker: &CircuitBreaker, log: &mut String) -> Result<u32, String> { Ok(1) }
        }
        let (time, mut log) = (VirtualTime::new(), String::new());
        let breaker = opened(&time);
        assert_eq!(finish_on!(time, cached(&breaker, &mut log)), Ok(7));
        assert_eq!(log, "0: the circuit breaker is open (no attempt ran)");
    }

    #[test]
    fn extreme_cool_downs() {
        for (cool_down, later) in [(Duration::MAX, BreakerState::Open), (Duration::ZERO, BreakerState::HalfOpen)] {
            let (time, breaker) = (VirtualTime::new(), CircuitBreaker::consecutive(0, cool_down));
            let _ = finish_on!(time, call(&breaker, &Flaky::down()));
            time.advance(secs(1 << 32));
            assert_eq!(time.run(|| breaker.state()), later);
        }
    }
}

/// Each attempt takes `takes`.
#[retry(breaker = breaker, backoff = "fixed", base_delay = "1s")]
async fn slow(breaker: &CircuitBreaker, flaky: &Flaky, takes: Duration) -> io::Result<u32> {
    sleep(takes).await;
    flaky.call()
}

async fn trip(breaker: &CircuitBreaker) {
    assert!(slow(breaker, &Flaky::down(), Duration::ZERO).await.is_err());
    assert_eq!(breaker.state(), BreakerState::Open);
}

async fn half_open() -> CircuitBreaker {
    let breaker = CircuitBreaker::consecutive(1, COOL_DOWN);
    trip(&breaker).await;
    advance(COOL_DOWN).await;
    breaker
}

#[test]
fn sixty_four_callers_at_a_half_open_breaker_run_one_body() {
    #[retry(breaker = breaker, max_attempts = 1)]
    fn call(breaker: &CircuitBreaker, body: impl Fn() -> io::Result<u32>) -> io::Result<u32> {
        body()
    }
    let (time, breaker, service) =
        (VirtualTime::new(), CircuitBreaker::consecutive(1, COOL_DOWN), Flaky::failing(1));
    assert!(time.run(|| call(&breaker, || service.call())).is_err());
    time.advance(COOL_DOWN);

    // Every caller reaches `all_asked` once: from inside the body, or after its refusal.
    let (start, all_asked) = (Barrier::new(64), Barrier::new(64));
    std::thread::scope(|scope| {
        for _ in 0..64 {
            scope.spawn(|| {
                start.wait();
                let body = || {
                    all_asked.wait();
                    service.call()
                };
                if ending(time.run(|| call(&breaker, body))) == REFUSED {
                    all_asked.wait();
                }
            });
        }
    });
    assert_eq!((service.calls() - 1, breaker.state()), (1, BreakerState::Closed));
}

#[tokio::test(start_paused = true)]
async fn calls_in_flight_stop_retrying() {
    let (breaker, running, waiting) =
        (CircuitBreaker::consecutive(1, COOL_DOWN), Flaky::down(), Flaky::down());
    let in_attempt = begin(slow(&breaker, &running, secs(10)));
    let in_wait = begin(slow(&breaker, &waiting, Duration::ZERO));
    trip(&breaker).await;
    assert_eq!(ending(in_wait.await), Some(RetryError::circuit_open(true)));
    assert_eq!(in_attempt.await.unwrap_err().kind(), io::ErrorKind::ConnectionReset);
    assert_eq!((running.calls(), waiting.calls()), (1, 1));
}

#[tokio::test(start_paused = true)]
async fn a_late_result_from_before_the_trip_changes_nothing() {
    let (breaker, healthy, down) =
        (CircuitBreaker::consecutive(1, COOL_DOWN), Flaky::failing(0), Flaky::down());
    let [early, during_probe] = [(); 2].map(|()| begin(slow(&breaker, &healthy, secs(5))));
    let failing = begin(slow(&breaker, &down, secs(5)));
    trip(&breaker).await;
    early.await.unwrap();
    assert_eq!(breaker.state(), BreakerState::Open);

    advance(COOL_DOWN).await;
    let probe = begin(slow(&breaker, &healthy, secs(5)));
    during_probe.await.unwrap();
    assert_eq!(breaker.state(), BreakerState::HalfOpen);
    probe.await.unwrap();
    assert!(failing.await.is_err());
    assert_eq!(breaker.state(), BreakerState::Closed);
}

#[tokio::test(start_paused = true)]
async fn a_dropped_probe_frees_its_place() {
    let (breaker, healthy) = (half_open().await, Flaky::failing(0));
    let probe = begin(slow(&breaker, &healthy, secs(5)));
    assert_eq!(ending(slow(&breaker, &healthy, secs(5)).await), REFUSED);
    drop(probe);
    assert_eq!(slow(&breaker, &healthy, secs(5)).await.unwrap(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_probe_that_hangs_for_a_cool_down_frees_its_place_once() {
    let (breaker, healthy) = (half_open().await, Flaky::failing(0));
    let hung = begin(slow(&breaker, &healthy, secs(9999)));
    advance(COOL_DOWN).await;
    let second = begin(slow(&breaker, &healthy, secs(5)));
    drop(hung);
    assert_eq!(ending(slow(&breaker, &healthy, secs(5)).await), REFUSED);
    assert_eq!((second.await.unwrap(), breaker.state()), (1, BreakerState::Closed));
}

#[retry(breaker = breaker)]
async fn panics_after(breaker: &CircuitBreaker, flaky: &Flaky) -> io::Result<u32> {
    assert_eq!(flaky.call()?, 0, "a bug");
    Ok(0)
}

#[tokio::test(start_paused = true)]
async fn a_probe_that_panics_frees_its_place() {
    let breaker = half_open().await;
    assert!(
        AssertUnwindSafe(panics_after(&breaker, &Flaky::failing(0))).catch_unwind().await.is_err()
    );
    assert_eq!(slow(&breaker, &Flaky::failing(0), secs(1)).await.unwrap(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_full_bulkhead_neither_counts_nor_keeps_the_probe() {
    #[retry(breaker = breaker, bulkhead = bulkhead)]
    async fn guarded(breaker: &CircuitBreaker, bulkhead: &Bulkhead) -> io::Result<()> {
        sleep(secs(9999)).await;
        Ok(())
    }
    let (other, bulkhead) = (CircuitBreaker::consecutive(1, COOL_DOWN), Bulkhead::new(1));
    let (breaker, _occupant) = (half_open().await, begin(guarded(&other, &bulkhead)));
    for breaker in [&breaker, &breaker, &other, &other] {
        assert_eq!(
            ending(guarded(breaker, &bulkhead).await),
            Some(RetryError::bulkhead_full(false))
        );
    }
    assert_eq!((breaker.state(), other.state()), (BreakerState::HalfOpen, BreakerState::Closed));
}

#[tokio::test(start_paused = true)]
async fn a_drop_or_a_panic_counts_only_after_a_failed_attempt() {
    for (failures, expected) in [(0, BreakerState::Closed), (1, BreakerState::Open)] {
        let breaker = CircuitBreaker::consecutive(1, COOL_DOWN);
        let _ = AssertUnwindSafe(panics_after(&breaker, &Flaky::failing(failures)))
            .catch_unwind()
            .await;
        assert_eq!(breaker.state(), expected);
    }
    for (takes, expected) in [(secs(5), BreakerState::Closed), (Duration::ZERO, BreakerState::Open)]
    {
        let breaker = CircuitBreaker::consecutive(1, COOL_DOWN);
        drop(begin(slow(&breaker, &Flaky::down(), takes)));
        assert_eq!(breaker.state(), expected);
    }
}
