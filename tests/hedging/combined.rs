//! Hedging beside the other options.

use std::io::{self, ErrorKind};
use std::sync::Mutex;

use retry_runtime::{
    BreakerState, Budget, Bulkhead, CircuitBreaker, Hedge, NotApplied, StopReason, TransientError,
    retry, retrying,
};
use retry_tests::logs::Logs;
use retry_tests::script::{millis, secs};
use tokio::time::sleep;

use crate::{RESET, Service, after_50_ms, get};

#[tokio::test(start_paused = true)]
async fn both_copies_share_the_attempts_timeout() {
    let (service, hedge) = (Service::new(&[(1000, None)]), after_50_ms());
    let outcome = retrying!(
        hedge = hedge,
        attempt_timeout = "80ms",
        total_timeout = "150ms",
        backoff = "none",
        service.request().await
    );
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::TimedOut);
    assert_eq!(service.spans(), [(0, 80), (50, 80), (80, 150), (130, 150)]);
}

#[tokio::test(start_paused = true)]
async fn each_copy_holds_a_bulkhead_place_until_it_ends_or_loses() {
    for (second, places) in [((1000, None), [1, 2, 2, 0]), ((20, RESET), [1, 2, 1, 0])] {
        let (service, hedge) = (Service::new(&[(100, None), second]), after_50_ms());
        let bulkhead = Bulkhead::new(2);
        let call = retrying!(hedge = hedge, bulkhead = bulkhead, async { service.request().await });
        let watch = async {
            let mut seen = [0; 4];
            for in_use in &mut seen {
                sleep(millis(30)).await;
                *in_use = bulkhead.in_use();
            }
            seen
        };
        let (outcome, seen) = tokio::join!(call, watch);
        assert_eq!((outcome.unwrap(), seen), (0, places));
    }
}

#[tokio::test(start_paused = true)]
async fn with_no_bulkhead_place_the_first_copy_goes_on_and_no_allowance_is_spent() {
    let (hedge, bulkhead) = (after_50_ms().max_extra_load(0.0), Bulkhead::new(1));
    let service = Service::new(&[(100, None)]);
    for _ in 0..20 {
        retrying!(hedge = hedge, bulkhead = bulkhead, service.request().await).unwrap();
    }
    assert_eq!(service.requests(), 20);
    get(&service, &hedge).await.unwrap();
    assert_eq!(service.requests(), 22);
}

#[retry(hedge = hedge, breaker = breaker, max_attempts = 1)]
async fn guarded(service: &Service, hedge: &Hedge, breaker: &CircuitBreaker) -> io::Result<usize> {
    service.request().await
}

#[tokio::test(start_paused = true)]
async fn with_a_breaker_that_has_opened_the_first_copy_goes_on() {
    let (hedge, breaker) = (after_50_ms(), CircuitBreaker::consecutive(1, secs(60)));
    let (slow, failing) = (Service::new(&[(100, None)]), Service::new(&[(10, RESET)]));
    let (outcome, _) =
        tokio::join!(guarded(&slow, &hedge, &breaker), guarded(&failing, &hedge, &breaker));
    assert_eq!((outcome.unwrap(), slow.spans()), (0, vec![(0, 100)]));

    guarded(&slow, &hedge, &breaker).await.unwrap_err();
    assert_eq!(slow.requests(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_breaker_hears_one_outcome_for_both_copies() {
    let (hedge, breaker) = (after_50_ms(), CircuitBreaker::consecutive(2, secs(60)));
    guarded(&Service::new(&[(100, None), (10, RESET)]), &hedge, &breaker).await.unwrap();
    let failing = Service::new(&[(80, RESET)]);
    for state in [BreakerState::Closed, BreakerState::Open] {
        guarded(&failing, &hedge, &breaker).await.unwrap_err();
        assert_eq!(breaker.state(), state);
    }
    assert_eq!(failing.requests(), 4);
}

#[tokio::test(start_paused = true)]
async fn a_copy_spends_no_retry_budget_and_needs_none() {
    let (service, hedge, budget) =
        (Service::new(&[(80, RESET)]), after_50_ms(), Budget::new(1, 0.0));
    retrying!(hedge = hedge, budget = budget, max_attempts = 5, service.request().await)
        .unwrap_err();
    assert_eq!((service.requests(), budget.available()), (4, 0));
}

#[tokio::test(start_paused = true)]
async fn hooks_run_once_an_attempt_and_copies_share_its_number_and_id() {
    let (service, hedge) = (Service::new(&[(80, RESET)]), after_50_ms());
    let (seen, mut hooks) = (Mutex::new(Vec::new()), Vec::new());
    let outcome = retrying!(
        hedge = hedge,
        max_attempts = 2,
        attempt = attempt,
        on_retry = |error, attempt| hooks.push(format!("retry {attempt} after {error}")),
        on_give_up = |error, attempt| hooks.push(format!("give up {attempt} after {error}")),
        {
            seen.lock().unwrap().push((attempt.number(), attempt.call_id()));
            service.request().await
        }
    );
    assert!(outcome.is_err());
    assert_eq!(hooks, ["retry 1 after 1", "give up 2 after 3"]);
    let seen = seen.into_inner().unwrap();
    assert_eq!(seen, [1, 1, 2, 2].map(|number| (number, seen[0].1)));
}

#[tokio::test(start_paused = true)]
async fn when_decides_whether_the_other_copy_is_waited_for() {
    let (service, hedge) = (Service::new(&[(1000, None), (10, RESET)]), after_50_ms());
    let outcome =
        retrying!(hedge = hedge, when = |error| error.to_string() != "1", service.request().await);
    assert_eq!((outcome.is_err(), service.now()), (true, 60));
}

#[tokio::test(start_paused = true)]
async fn the_hint_of_a_copy_that_failed_first_sets_the_wait() {
    let (service, hedge) = (Service::new(&[(100, RESET), (10, RESET), (1, None)]), after_50_ms());
    let throttled = |error: io::Error| {
        let wait = if error.to_string() == "1" { secs(10) } else { secs(0) };
        TransientError::new(error).after(wait)
    };
    retrying!(hedge = hedge, backoff = "none", service.request().await.map_err(throttled)).unwrap();
    assert!(service.spans()[2].0 >= 10_000, "{:?}", service.spans());
}

/// Takes two requests, of which the first has the side effect.
#[retry(hedge = hedge, attempt = attempt, on_give_up = |_, attempt| {
    assert_eq!(attempt.stop_reason(), Some(StopReason::Applied));
})]
async fn write_and_confirm(service: &Service, hedge: &Hedge) -> io::Result<usize> {
    service.request().await?;
    attempt.applied();
    service.request().await
}

#[tokio::test(start_paused = true)]
async fn the_copy_that_says_applied_goes_on_alone() {
    let races: [(&[_], &[_]); 3] = [
        (&[(10, None), (100, RESET)], &[(0, 10), (10, 110)]),
        (&[(70, None), (500, None), (100, RESET)], &[(0, 70), (50, 70), (70, 170)]),
        (&[(500, None), (20, None), (100, RESET)], &[(0, 70), (50, 70), (70, 170)]),
    ];
    for (script, spans) in races {
        let service = Service::new(script);
        write_and_confirm(&service, &after_50_ms()).await.unwrap_err();
        assert_eq!(service.spans(), spans);
    }
}

#[tokio::test(start_paused = true)]
async fn a_copy_of_unknown_outcome_stops_an_enclosing_write_from_repeating() {
    let refused = Some(ErrorKind::ConnectionRefused);
    for (second, requests) in [(RESET, 2), (refused, 6)] {
        let (service, hedge) =
            (Service::new(&[(99, refused), (9, second), (99, refused)]), after_50_ms());
        let outcome = retrying!(on = NotApplied, {
            retrying!(hedge = hedge, max_attempts = 1, service.request().await)
        });
        assert_eq!(
            (outcome.unwrap_err().kind(), service.requests()),
            (ErrorKind::ConnectionRefused, requests)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn each_copy_gets_all_its_nested_retries() {
    let (service, hedge) = (Service::new(&[(60, RESET)]), after_50_ms());
    let outcome = retrying!(hedge = hedge, backoff = "none", {
        retrying!(backoff = "none", service.request().await)
    });
    assert!(outcome.is_err());
    assert_eq!(service.requests(), 3 * 2 * 3);
}

#[test]
fn a_copy_is_logged_at_debug_and_its_loser_is_no_failure() {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    let call = async { get(&Service::new(&[(1000, None), (10, None)]), &after_50_ms()).await };
    let (outcome, logs) = Logs::capture(|| runtime.unwrap().block_on(call));
    assert_eq!(outcome.unwrap(), 1);
    assert_eq!(logs.0, ["DEBUG retry: hedging name=\"hedging::get\""]);
}

#[tokio::test(start_paused = true)]
async fn no_copy_starts_when_the_attempt_has_no_time_left() {
    let (service, hedge) = (Service::new(&[(1000, None)]), after_50_ms());
    let outcome = retrying!(
        hedge = hedge,
        attempt_timeout = "50ms",
        max_attempts = 1,
        service.request().await
    );
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::TimedOut);
    assert_eq!(service.spans(), [(0, 50)]);
}
