//! Which copy decides an attempt, and when there is a second.

use std::io;

use futures::future::join_all;
use retry_runtime::{Hedge, TransientError, retry, retrying};
use retry_tests::script::{Flaky, millis, secs};
use tokio::time::{sleep, timeout};

use crate::{DENIED, RESET, Service, Step, after_50_ms, get};

/// Runs the script through both macros. An error is given as the number of its request.
async fn assert_race(script: &[Step], outcome: Result<usize, &str>, spans: &[(u128, u128)]) {
    let expected = (outcome.map_err(String::from), spans.to_vec());
    let (service, hedge) = (Service::new(script), after_50_ms());
    let outcome = get(&service, &hedge).await;
    assert_eq!((outcome.map_err(|error| error.to_string()), service.spans()), expected);

    let service = Service::new(script);
    let outcome = retrying!(
        on = TransientError,
        hedge = hedge,
        backoff = "fixed",
        base_delay = "100ms",
        max_attempts = 2,
        service.request().await
    );
    assert_eq!((outcome.map_err(|error| error.to_string()), service.spans()), expected);
}

#[tokio::test(start_paused = true)]
async fn an_attempt_that_ends_within_the_delay_gets_no_copy() {
    assert_race(&[(49, None)], Ok(0), &[(0, 49)]).await;
    assert_race(&[(10, RESET), (10, None)], Ok(1), &[(0, 10), (110, 120)]).await;
}

#[tokio::test(start_paused = true)]
async fn the_first_success_wins_and_the_other_copy_is_dropped() {
    assert_race(&[(1000, None), (10, None)], Ok(1), &[(0, 60), (50, 60)]).await;
    assert_race(&[(70, None), (1000, None)], Ok(0), &[(0, 70), (50, 70)]).await;
}

#[tokio::test(start_paused = true)]
async fn there_is_never_a_third_copy() {
    assert_race(&[(1000, None)], Ok(0), &[(0, 1000), (50, 1000)]).await;
}

#[tokio::test(start_paused = true)]
async fn an_error_that_is_not_retried_ends_the_call() {
    assert_race(&[(1000, None), (10, DENIED)], Err("1"), &[(0, 60), (50, 60)]).await;
    assert_race(&[(70, DENIED), (1000, None)], Err("0"), &[(0, 70), (50, 70)]).await;
}

#[tokio::test(start_paused = true)]
async fn any_other_error_waits_for_the_other_copy() {
    assert_race(&[(300, None), (10, RESET)], Ok(0), &[(0, 300), (50, 60)]).await;
    assert_race(&[(70, RESET), (300, None)], Ok(1), &[(0, 70), (50, 350)]).await;
}

#[tokio::test(start_paused = true)]
async fn two_failures_are_one_attempt_and_the_next_is_hedged_from_its_own_start() {
    assert_race(&[(80, RESET)], Err("3"), &[(0, 80), (50, 130), (230, 310), (280, 360)]).await;
}

#[tokio::test(start_paused = true)]
async fn cancelling_the_call_drops_both_copies() {
    let service = Service::new(&[(1000, None)]);
    assert!(timeout(millis(80), get(&service, &after_50_ms())).await.is_err());
    assert_eq!(service.spans(), [(0, 80), (50, 80)]);
}

/// The copies that `calls` calls send, one after another.
async fn copies(hedge: &Hedge, calls: usize, latency: u64) -> usize {
    let service = Service::new(&[(latency, None)]);
    for _ in 0..calls {
        get(&service, hedge).await.unwrap();
    }
    service.requests() - calls
}

#[tokio::test(start_paused = true)]
async fn a_slow_service_gets_only_the_allowed_share_however_long_it_was_fast() {
    let hedge = after_50_ms().max_extra_load(0.2);
    assert_eq!(copies(&hedge.clone(), 30, 60).await, 15);
    assert_eq!(copies(&hedge, 10, 60).await, 2);
    assert_eq!(copies(&hedge, 100, 10).await, 0);
    assert_eq!(copies(&hedge, 30, 60).await, 15);
    assert_eq!(copies(&after_50_ms(), 1000, 60).await, 109);
}

#[tokio::test(start_paused = true)]
async fn with_no_allowance_the_first_copy_goes_on() {
    let (service, hedge) = (Service::new(&[(1000, None)]), after_50_ms().max_extra_load(0.0));
    let outcomes = join_all((0..25).map(|_| get(&service, &hedge))).await;
    assert!(outcomes.iter().all(Result::is_ok));
    assert_eq!((service.requests(), service.now()), (35, 1000));
}

#[tokio::test(start_paused = true)]
async fn a_hedge_of_none_sends_no_copy() {
    let (service, hedge) = (Service::new(&[(1000, None)]), None::<Hedge>);
    assert_eq!(retrying!(hedge = hedge, service.request().await).unwrap(), 0);
    assert_eq!(service.requests(), 1);
}

#[tokio::test(start_paused = true)]
async fn each_copy_gets_its_own_owned_arguments_and_the_call_can_be_spawned() {
    static HEDGE: Hedge = Hedge::after(millis(50));

    #[retry(hedge = HEDGE)]
    async fn greet(calls: &Flaky, name: String) -> io::Result<String> {
        let number = calls.call()?;
        sleep(if number == 1 { secs(1) } else { millis(1) }).await;
        Ok(format!("{} {number}", String::from_utf8_lossy(&name.into_bytes())))
    }

    let task = tokio::spawn(async { greet(&Flaky::failing(0), "copy".into()).await });
    assert_eq!(task.await.unwrap().unwrap(), "copy 2");
}

#[cfg(feature = "virtual-time")]
#[test]
fn virtual_time_brings_the_copy_of_a_stuck_attempt() {
    static HEDGE: Hedge = Hedge::after(secs(3600));

    #[retry(hedge = HEDGE, attempt_timeout = "2h")]
    async fn first_hangs(calls: &Flaky) -> io::Result<u32> {
        match calls.call()? {
            1 => std::future::pending().await,
            number => Ok(number),
        }
    }

    let (time, calls) = (retry_runtime::test_util::VirtualTime::new(), Flaky::failing(0));
    assert_eq!(futures::executor::block_on(time.run_async(first_hangs(&calls))).unwrap(), 2);
    assert_eq!((time.elapsed(), time.waits()), (secs(3600), vec![]));
}

#[tokio::test(start_paused = true)]
async fn a_burst_has_its_share_of_copies_and_saves_none_for_later() {
    #[retry(hedge = hedge, max_attempts = 1)]
    async fn hangs(hedge: &Hedge, copies: &std::cell::Cell<u32>) -> Option<()> {
        copies.set(copies.get() + 1);
        tokio::time::sleep(millis(1000)).await;
        Some(())
    }
    let (hedge, copies) = (after_50_ms(), std::cell::Cell::new(0));
    futures::future::join_all((0..1000).map(|_| hangs(&hedge, &copies))).await;
    assert_eq!(copies.take(), 1000 + 109);

    let (hedge, fast) = (after_50_ms(), Service::new(&[(1, None)]));
    futures::future::join_all((0..1000).map(|_| get(&fast, &hedge))).await;
    for _ in 0..20 {
        hangs(&hedge, &copies).await;
    }
    assert_eq!(copies.get(), 20 + 11);
}

#[tokio::test(start_paused = true)]
async fn the_option_is_evaluated_once() {
    #[retry(hedge = hedges[picks.replace(picks.get() + 1) % 2])]
    async fn call(hedges: &[Hedge], picks: &std::cell::Cell<usize>) -> Option<()> {
        None
    }
    let picks = std::cell::Cell::new(0);
    call(&[after_50_ms(), after_50_ms()], &picks).await;
    assert_eq!(picks.get(), 1);
}
