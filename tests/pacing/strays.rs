//! Refusals that are not about the rate.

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
async fn a_lone_call_of_three_attempts_does_not_wait_out_a_minute() {
    #[retry(pacer = pacer, backoff = "none")]
    async fn refused(pacer: &Pacer) -> Result<(), Failure> {
        Err(Failure::Throttled(None))
    }
    let (pacer, start) = (Pacer::new(), Instant::now());
    shut(&pacer).await;
    assert!(refused(&pacer).await.is_err());
    assert!(start.elapsed() < secs(30), "{:?}", start.elapsed());
}

#[tokio::test(start_paused = true)]
async fn a_key_that_is_always_refused_holds_up_a_lone_caller_only_once() {
    #[retry(pacer = pacer, max_attempts = 5, backoff = "none")]
    async fn call(pacer: &Pacer, key: u32, hint: Option<Duration>) -> Result<(), Failure> {
        sleep(millis(10)).await;
        if key % 100 == 50 { Err(Failure::Throttled(hint)) } else { Ok(()) }
    }
    for hint in [None, Some(millis(100))] {
        let (pacer, mut start) = (Pacer::new(), Instant::now());
        for key in 0..2100 {
            start = if key == 100 { Instant::now() } else { start };
            assert_eq!(call(&pacer, key, hint).await.is_ok(), key % 100 != 50);
        }
        let with_no_pacer = millis(10) * 2080 + hint.unwrap_or_default() * 80;
        assert!(start.elapsed() < with_no_pacer + secs(1), "{hint:?}: {:?}", start.elapsed());
    }
}
