//! Who goes when.

use retry_runtime::{PerKey, retrying};

use super::*;

#[tokio::test(start_paused = true)]
async fn nothing_is_held_back_before_a_throttle() {
    let pacer = Pacer::new();
    assert!(answered(&pacer, &|| Failure::NotFound).await.is_err());
    assert_eq!(turns(&pacer, 500).await, [Duration::ZERO; 500]);
    assert_eq!(pacer.rate(), None);
}

#[tokio::test(start_paused = true)]
async fn after_a_throttle_first_attempts_wait_for_the_hint_and_go_evenly_in_order() {
    let pacer = Pacer::new();
    turns(&pacer, 200).await;
    throttle(&pacer.clone(), secs(10)).await;
    assert!(pacer.rate().is_some_and(|rate| (18.0..20.0).contains(&rate)), "{pacer:?}");

    let times = turns(&pacer, 20).await;
    assert_eq!(times[0], secs(10));
    assert!(
        times.windows(2).all(|pair| (51..=55).contains(&pair[1].abs_diff(pair[0]).as_millis()))
    );
}

#[tokio::test(start_paused = true)]
async fn the_first_rate_is_that_of_the_burst_and_not_of_the_trickle_before_it() {
    let pacer = Pacer::new();
    for _ in 0..50 {
        turns(&pacer, 1).await;
        sleep(secs(1)).await;
    }
    turns(&pacer, 40).await;
    throttle(&pacer, secs(1)).await;
    assert!(pacer.rate().is_some_and(|rate| (35.0..40.0).contains(&rate)), "{pacer:?}");
}

#[tokio::test(start_paused = true)]
async fn without_a_hint_the_pause_grows_while_the_server_refuses() {
    let (pacer, mut times) = (Pacer::new(), Vec::new());
    for _ in 0..14 {
        throttle(&pacer, None).await;
        times.push(Instant::now());
    }
    assert_eq!(times[1] - times[0], secs(1));
    assert!((secs(8)..secs(10)).contains(&(times[13] - times[12])));
}

#[tokio::test(start_paused = true)]
async fn another_errors_hint_pauses_and_sets_no_rate() {
    let pacer = Pacer::new();
    assert!(answered(&pacer, &|| Failure::Unavailable(secs(3))).await.is_err());
    assert_eq!(pacer.rate(), None);
    assert_eq!(turns(&pacer, 50).await, [secs(3); 50]);
}

#[tokio::test(start_paused = true)]
async fn it_lets_go_after_a_long_calm_and_can_start_again() {
    let pacer = Pacer::new();
    for _ in 0..2 {
        throttle(&pacer, secs(1)).await;
        sleep(secs(100)).await;
        assert!(turns(&pacer, 3).await[2] > Duration::ZERO);
        sleep(secs(30)).await;
        assert_eq!(turns(&pacer, 100).await, [Duration::ZERO; 100]);
        assert_eq!(pacer.rate(), None);
    }
}

#[tokio::test(start_paused = true)]
async fn a_ceiling_holds_from_the_first_call_and_saves_nothing_up() {
    let pacer = Pacer::at_most(4, secs(1));
    for _ in 0..2 {
        assert_eq!(turns(&pacer, 4).await, [0, 250, 500, 750].map(millis));
        sleep(secs(600)).await;
    }
    assert_eq!(pacer.rate(), Some(4.0));
}

#[tokio::test(start_paused = true)]
async fn a_ceiling_is_reached_between_the_timers_ticks() {
    assert_eq!(turns(&Pacer::at_most(5000, secs(1)), 5001).await[5000], secs(1));
}

#[tokio::test(start_paused = true)]
async fn a_throttle_goes_under_the_ceiling_and_successes_return_to_it() {
    let pacer = Pacer::at_most(10, secs(1));
    turns(&pacer, 10).await;
    throttle(&pacer, secs(4)).await;
    assert!(pacer.rate().is_some_and(|rate| rate < 3.0), "{pacer:?}");
    let times = turns(&pacer, 1000).await;
    assert!(times.windows(11).all(|eleven| eleven[10] >= eleven[0] + secs(1)));
    assert_eq!(pacer.rate(), Some(10.0));
}

#[tokio::test(start_paused = true)]
async fn nonsense_ceilings_are_clamped() {
    assert_eq!(turns(&Pacer::at_most(0, secs(1)), 2).await, [secs(0), secs(1)]);
    assert_eq!(turns(&Pacer::at_most(5, Duration::ZERO), 9).await, [secs(0); 9]);
    assert_eq!(turns(&Pacer::at_most(1, Duration::MAX), 1).await, [secs(0)]);
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_waiter_takes_no_turn() {
    let (pacer, start) = (Pacer::at_most(1, secs(1)), Instant::now());
    turns(&pacer, 1).await;
    let cancelled = || async { tokio::time::timeout(millis(300), turn(&pacer)).await.is_err() };
    let (first, second, middle, third) =
        tokio::join!(biased; cancelled(), turn(&pacer), cancelled(), turn(&pacer));
    assert!(first && middle);
    assert_eq!([second, third].map(|time| time.unwrap() - start), [secs(1), secs(2)]);
    assert_eq!(pacer.waiting(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_waiter_that_is_not_polled_holds_the_others_up_once_and_keeps_its_place() {
    let pacer = Pacer::at_most(10, secs(1));
    turns(&pacer, 1).await;
    let stalled = queued(turn(&pacer));
    let times = turns(&pacer, 5).await;
    assert!(times[0] < secs(3) && times[4] <= times[0] + millis(400), "{times:?}");

    let (later, stalled) = tokio::join!(biased; turn(&pacer), stalled);
    assert!(stalled.unwrap() < later.unwrap());
}

#[tokio::test(start_paused = true)]
async fn each_waiter_is_polled_a_few_times_however_many_there_are() {
    static PACER: Pacer = Pacer::at_most(1000, secs(1));
    let counted = || async {
        let (mut call, mut polls) = (Box::pin(turn(&PACER)), 0);
        let polling = std::future::poll_fn(|context| {
            polls += 1;
            call.as_mut().poll(context)
        });
        assert!(polling.await.is_ok());
        polls
    };
    let tasks: tokio::task::JoinSet<u32> = (0..10_000).map(|_| counted()).collect();
    assert!(tasks.join_all().await.iter().sum::<u32>() <= 4 * 10_000);
}

#[tokio::test(start_paused = true)]
async fn each_key_has_its_own_pace_and_a_paused_one_is_not_forgotten() {
    let (pacers, start) = (PerKey::new(Pacer::new).max_keys(8), Instant::now());
    throttle(&pacers.get(0), secs(5)).await;
    for key in (0..100).rev() {
        let time = retrying!(pacer = pacers.get(key), async { Ok::<_, Failure>(start.elapsed()) });
        assert_eq!(time.await, Ok(secs(if key == 0 { 5 } else { 0 })));
    }
}

#[tokio::test(start_paused = true)]
async fn a_bare_pacer_is_shared_by_the_functions_calls() {
    #[retry(pacer, max_attempts = 1)]
    async fn call(is_throttled: bool) -> Result<Instant, Failure> {
        if is_throttled { Err(Failure::Throttled(Some(secs(7)))) } else { Ok(Instant::now()) }
    }
    let start = Instant::now();
    assert!(call(true).await.is_err());
    assert_eq!(call(false).await, Ok(start + secs(7)));
}
