//! Refusals that are not about the rate.

use std::cell::Cell;

use super::*;

#[tokio::test(start_paused = true)]
async fn a_few_throttles_among_successes_hold_nobody_back() {
    for hint in [None, Some(secs(1))] {
        let pacer = Pacer::new();
        for _ in 0..100 {
            throttle(&pacer, hint).await;
            assert_eq!(turns(&pacer, 20).await, [secs(0); 20]);
        }
        assert_eq!(pacer.rate(), None);
    }
}

#[tokio::test(start_paused = true)]
async fn more_than_a_few_set_a_rate() {
    let pacer = Pacer::new();
    for _ in 0..20 {
        throttle(&pacer, None).await;
        turns(&pacer, 4).await;
    }
    assert!(pacer.rate().is_some());
}

#[tokio::test(start_paused = true)]
async fn a_later_success_ends_a_hints_pause_and_lone_hints_then_hold_only_their_own_call() {
    #[retry(pacer = pacer, max_attempts = 1)]
    async fn slow(pacer: &Pacer, result: fn() -> Result<(), Failure>) -> Result<(), Failure> {
        sleep(millis(100)).await;
        result()
    }
    let pacer = Pacer::new();
    let later = async {
        sleep(millis(50)).await;
        assert!(slow(&pacer, || Ok(())).await.is_ok());
    };
    let waiting = async {
        sleep(millis(110)).await;
        turns(&pacer, 50).await
    };
    let refused = slow(&pacer, || Err(Failure::Throttled(Some(secs(30)))));
    assert_eq!(tokio::join!(refused, later, waiting).2, [millis(40); 50]);

    throttle(&pacer, secs(30)).await;
    assert_eq!(turns(&pacer, 1).await, [secs(0)]);
    for _ in 0..4 {
        throttle(&pacer, secs(30)).await;
    }
    assert_eq!(turns(&pacer, 1).await, [secs(30)], "a run of them still pauses everyone");
}

#[tokio::test(start_paused = true)]
async fn a_lone_caller_outlasts_a_minute_for_a_key_that_is_always_refused_only_once() {
    #[retry(pacer = pacer, max_attempts = 5, backoff = "none")]
    async fn call(pacer: &Pacer, key: u32, sent: &Cell<u32>) -> Result<(), Failure> {
        sent.set(sent.get() + 1);
        sleep(millis(10)).await;
        if key % 100 == 50 { Err(Failure::Throttled(None)) } else { Ok(()) }
    }
    let (pacer, start, sent) = (Pacer::new(), Instant::now(), Cell::new(0));
    for key in 0..2000 {
        assert_eq!(call(&pacer, key, &sent).await.is_ok(), key % 100 != 50);
    }
    assert_eq!(sent.get(), 2000 + 20 * 4);
    assert!((secs(80)..secs(95)).contains(&start.elapsed()), "{:?}", start.elapsed());
}
