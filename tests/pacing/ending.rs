//! What ends a wait for a turn.

use retry_runtime::{CircuitBreaker, Policy, Retry, StopReason};

use super::*;

fn ended<T>(error: RetryError) -> Result<T, Failure> {
    Err(error.into())
}

#[retry(with = retry, on_give_up = |_, attempt| *reason.lock().unwrap() = attempt.stop_reason())]
async fn with(retry: &Retry, reason: &Mutex<Option<StopReason>>) -> Result<(), Failure> {
    Ok(())
}

/// The result, the stop reason, and the time taken.
async fn outcome(retry: &Retry) -> (Result<(), Failure>, Option<StopReason>, Duration) {
    let (start, reason) = (Instant::now(), Mutex::new(None));
    (with(retry, &reason).await, reason.into_inner().unwrap(), start.elapsed())
}

fn time_limited(pacer: &Pacer, limit: Duration) -> [Retry; 2] {
    [Retry::default().total_timeout(limit), Retry::new(Policy::new().max_elapsed(limit))]
        .map(|retry| retry.pacer(pacer.clone()))
}

#[tokio::test(start_paused = true)]
async fn a_pause_past_the_time_limit_fails_at_once() {
    let pacer = Pacer::new();
    throttle(&pacer, secs(30)).await;
    for retry in time_limited(&pacer, secs(5)) {
        let expected =
            (ended(RetryError::timed_out(false)), Some(StopReason::NoPacerTurn), secs(0));
        assert_eq!(outcome(&retry).await, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_queue_that_the_ceiling_cannot_clear_in_time_is_left_at_once() {
    let pacer = Pacer::at_most(1, secs(1));
    for retry in time_limited(&pacer, secs(5)) {
        let (times, (result, _, time)) = tokio::join!(biased; turns(&pacer, 10), outcome(&retry));
        assert_eq!((result, time), (ended(RetryError::timed_out(false)), secs(0)));
        assert_eq!(times[9], times[0] + secs(9));
    }
}

#[tokio::test(start_paused = true)]
async fn a_turn_must_leave_time_for_a_usual_reply_and_the_breaker_counts_no_lack_of_one() {
    let (pacer, breaker) = (Pacer::at_most(1, secs(4)), CircuitBreaker::consecutive(1, secs(60)));
    let within =
        |limit| Retry::default().total_timeout(limit).pacer(pacer.clone()).breaker(breaker.clone());
    costed_turns(&pacer, &[1], secs(2)).await;
    let unsent = (ended(RetryError::timed_out(false)), Some(StopReason::NoPacerTurn), secs(0));
    assert_eq!(outcome(&within(millis(3900))).await, unsent);
    assert_eq!(outcome(&within(millis(4100))).await, (Ok(()), None, secs(2)));

    sleep(secs(4)).await;
    assert_eq!(outcome(&within(millis(10))).await.0, Ok(()), "nobody else wants a free turn");
}

#[tokio::test(start_paused = true)]
async fn a_queue_at_a_learnt_rate_is_left_when_a_reply_would_no_longer_fit() {
    let pacer = Pacer::new();
    throttle(&pacer, secs(2)).await;
    costed_turns(&pacer, &[1], secs(2)).await;
    let retry = Retry::default().total_timeout(secs(5)).pacer(pacer.clone());
    let (_, late) = tokio::join!(biased; costed_turns(&pacer, &[1; 50], secs(2)), outcome(&retry));
    assert_eq!(late, (ended(RetryError::timed_out(false)), Some(StopReason::NoPacerTurn), secs(3)));
}

#[tokio::test(start_paused = true)]
async fn a_hint_past_max_retry_after_fails_the_others_for_as_long_as_it_lasts() {
    let pacer = Pacer::new();
    let retry = Retry::default().pacer(pacer.clone());
    throttle(&pacer, secs(3600)).await;
    for wait in [secs(3590), secs(10)] {
        let refused = ended(RetryError::hint_too_long(false));
        assert_eq!(outcome(&retry).await, (refused, Some(StopReason::HintTooLong), secs(0)));
        sleep(wait).await;
    }
    assert_eq!(outcome(&retry).await, (Ok(()), None, secs(0)));
}

#[tokio::test(start_paused = true)]
async fn a_long_hint_ends_the_waits_of_all_but_those_that_allow_it() {
    #[retry(pacer = pacer, max_retry_after = "2h")]
    async fn patient(pacer: &Pacer) -> Result<Instant, Failure> {
        Ok(Instant::now())
    }
    #[retry(pacer = pacer)]
    async fn out_of_quota(pacer: &Pacer) -> Result<(), Failure> {
        sleep(millis(10)).await;
        Err(Failure::Throttled(Some(secs(3600))))
    }
    let (pacer, start) = (Pacer::at_most(1, secs(1)), Instant::now());
    let retry = Retry::default().pacer(pacer.clone());
    // As a set, so that each is polled only when it is woken.
    let hasty = futures::StreamExt::collect::<Vec<_>>(
        (0..3).map(|_| outcome(&retry)).collect::<futures::stream::FuturesUnordered<_>>(),
    );
    let (own, patient, hasty) = tokio::join!(biased; out_of_quota(&pacer), patient(&pacer), hasty);
    assert_eq!(own, Err(Failure::Throttled(Some(secs(3600)))));
    assert_eq!(patient, Ok(start + millis(3_600_010)));
    for (result, _, time) in hasty {
        assert_eq!((result, time), (ended(RetryError::hint_too_long(false)), millis(10)));
    }
}

#[tokio::test(start_paused = true)]
async fn an_endless_hint_lasts_a_day() {
    let pacer = Pacer::new();
    throttle(&pacer, Duration::MAX).await;
    assert_eq!(turn(&pacer).await, ended(RetryError::hint_too_long(false)));
    sleep(secs(24 * 3600)).await;
    assert!(turns(&pacer, 10).await[9] < secs(100));
}

#[tokio::test(start_paused = true)]
async fn stop_ends_the_wait_and_the_turn_goes_to_the_next() {
    let pacer = Pacer::at_most(1, secs(10));
    let retry = Retry::default().pacer(pacer.clone());
    turns(&pacer, 1).await;
    let stop = async {
        sleep(secs(1)).await;
        retry.stop();
    };
    let (stopped, next, ()) = tokio::join!(biased; outcome(&retry), turns(&pacer, 1), stop);
    assert_eq!(stopped, (ended(RetryError::stopped(false)), Some(StopReason::Stopped), secs(1)));
    assert_eq!(next, [secs(10)]);

    sleep(secs(10)).await;
    assert_eq!(outcome(&retry).await.0, Ok(()), "a first attempt that need not wait still runs");
}

#[tokio::test(start_paused = true)]
async fn a_retry_that_gets_no_turn_shows_the_last_failure() {
    #[retry(pacer = pacer, total_timeout = "5s")]
    async fn call(pacer: &Pacer) -> anyhow::Result<()> {
        anyhow::bail!("the first failure")
    }
    let error = call(&Pacer::at_most(1, secs(60))).await.unwrap_err();
    assert_eq!(error.downcast_ref(), Some(&RetryError::timed_out(true)));
    assert!(format!("{error:#}").contains("the first failure"));
}

#[tokio::test(start_paused = true)]
async fn an_overloaded_service_goes_on_succeeding_when_its_replies_get_slower() {
    #[retry(pacer = pacer, total_timeout = "1s")]
    async fn call(pacer: &Pacer, reply: Duration) -> Result<(), Failure> {
        sleep(reply).await;
        Ok(())
    }
    let pacer = Pacer::at_most(50, secs(1));
    let arrive = async |number: u64| {
        sleep(millis(10 * number)).await;
        call(&pacer, millis(if number < 500 { 10 } else { 400 })).await.is_ok()
    };
    let results = join_all((0..1500).map(arrive)).await;
    let successes = results[1000..].iter().filter(|is_ok| **is_ok).count();
    assert!(successes >= 225, "{successes} in five seconds");
}
