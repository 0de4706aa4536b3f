//! Who goes when.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::task::Wake;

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
    assert_eq!(pacer.rate(), Some(20.0));
    let times = costed_turns(&pacer, &[1; 20], secs(2)).await;
    assert!(times.into_iter().eq((0..20).map(|turn| secs(10) + millis(50 * turn))));
}

#[tokio::test(start_paused = true)]
async fn the_learnt_rate_counts_each_call_by_its_cost() {
    let pacer = Pacer::new();
    costed_turns(&pacer, &[500; 20], secs(0)).await;
    throttle(&pacer, secs(10)).await;
    assert_eq!(pacer.rate(), Some(1000.0));
    let times = costed_turns(&pacer, &[1, 2000, 0, 100], secs(5)).await;
    assert_eq!(times, [10_000, 12_000, 12_000, 12_100].map(millis));
}

#[tokio::test(start_paused = true)]
async fn without_a_hint_the_pause_grows_while_the_server_refuses() {
    let (pacer, start, mut times) = (Pacer::new(), Instant::now(), Vec::new());
    for _ in 0..10 {
        throttle(&pacer, None).await;
        times.push(start.elapsed());
    }
    assert_eq!(times, [0, 0, 0, 0, 1, 5, 10, 18, 26, 34].map(secs));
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
        throttle(&pacer, secs(2)).await;
        sleep(secs(100)).await;
        assert!(turns(&pacer, 3).await[2] > Duration::ZERO);
        sleep(secs(30)).await;
        assert_eq!(turns(&pacer, 100).await, [Duration::ZERO; 100]);
        assert_eq!(pacer.rate(), None);
    }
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
async fn a_crowd_that_joins_while_a_turn_is_overdue_does_not_all_come_back_for_it() {
    struct Count(AtomicU32);
    impl Wake for Count {
        fn wake(self: Arc<Self>) {
            self.0.fetch_add(1, Relaxed);
        }
    }
    let (pacer, woken) = (Pacer::at_most(100, secs(1)), Arc::new(Count(0.into())));
    turns(&pacer, 1).await;
    let _late = queued(turn(&pacer));
    sleep(millis(20)).await;
    let mut crowd: Vec<_> = (0..10_000).map(|_| Box::pin(turn(&pacer))).collect();
    let waker = Waker::from(Arc::clone(&woken));
    for call in &mut crowd {
        assert!(call.as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
    }
    sleep(secs(2)).await;
    assert!((1..=100).contains(&woken.0.load(Relaxed)), "{:?}", woken.0);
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
