//! `at_most`, with `burst`, `cost` and `reload`.

use retry_runtime::Retry;

use super::*;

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
async fn a_burst_goes_at_once_and_comes_back_at_the_ceilings_rate() {
    let pacer = Pacer::at_most(4, secs(1)).burst(3);
    assert_eq!(turns(&pacer, 5).await, [0, 0, 0, 250, 500].map(millis));
    sleep(millis(500)).await;
    assert_eq!(turns(&pacer, 3).await, [0, 0, 250].map(millis));
    sleep(secs(600)).await;
    assert_eq!(turns(&pacer, 4).await, [0, 0, 0, 250].map(millis));

    assert_eq!(turns(&pacer.clone().burst(0), 2).await, [0, 250].map(millis));
    assert_eq!(turns(&Pacer::new().burst(2), 9).await, [secs(0); 9]);
}

#[tokio::test(start_paused = true)]
async fn a_call_counts_as_its_cost_even_if_that_is_over_the_burst() {
    let ceiling = || Pacer::at_most(100, secs(1));
    let times = costed_turns(&ceiling(), &[200, 10, 0, 1], secs(0)).await;
    assert_eq!(times, [0, 2000, 2090, 2100].map(millis));
    let times = costed_turns(&ceiling().burst(100), &[60, 40, 50, 300, 1], secs(0)).await;
    assert_eq!(times, [0, 0, 500, 1500, 3510].map(millis));
}

#[tokio::test(start_paused = true)]
async fn a_reloaded_ceiling_applies_to_the_calls_that_are_waiting() {
    let at_most = |calls| Pacer::at_most(calls, secs(4));
    for (new, expected) in [
        (at_most(2), [0, 1000, 2500, 4500]),
        (at_most(8), [0, 1000, 1750, 2250]),
        (at_most(4).burst(3), [0, 1000, 1500, 1500]),
        (Pacer::new(), [0, 1000, 1500, 1500]),
    ] {
        let retry = Retry::default().pacer(at_most(4));
        let pacer = retry.get_pacer().unwrap();
        let reload = async {
            sleep(millis(1500)).await;
            retry.reload(Retry::default().pacer(new));
            assert_eq!(retry.get_pacer().unwrap().waiting(), 2);
        };
        assert_eq!(tokio::join!(turns(&pacer, 4), reload).0, expected.map(millis));
    }
}

#[tokio::test(start_paused = true)]
async fn a_reload_keeps_the_pause_and_the_learnt_rate() {
    let retry = Retry::default().pacer(Pacer::new());
    let pacer = || retry.get_pacer().unwrap();
    turns(&pacer(), 200).await;
    throttle(&pacer(), secs(10)).await;
    for (ceiling, rate) in [(50, 20.0), (5, 5.0), (50, 20.0)] {
        retry.reload(Retry::default().pacer(Pacer::at_most(ceiling, secs(1))));
        assert_eq!(pacer().rate(), Some(rate));
    }
    assert_eq!(turns(&pacer(), 1).await, [secs(10)]);
}

#[cfg(feature = "middleware")]
#[tokio::test(start_paused = true)]
async fn a_reload_keeps_the_queue_of_each_host() {
    use tower::{Layer, ServiceExt};

    let at_most = |calls| Retry::default().pacer(Pacer::at_most(calls, secs(4)));
    let (retry, start, sent) =
        (at_most(4), Instant::now(), std::sync::Arc::new(Mutex::new(vec![])));
    let log = sent.clone();
    let server = tower::service_fn(move |_: hyper::Request<String>| {
        log.lock().unwrap().push(start.elapsed());
        async { Ok::<_, std::io::Error>(hyper::Response::new(String::new())) }
    });
    let client = retry_runtime::http::HttpRetry::new(&retry).layer(server);
    let get = async |_| client.clone().oneshot(hyper::Request::default()).await.unwrap();
    let reload = async {
        sleep(millis(1500)).await;
        retry.reload(at_most(2));
        get(0).await
    };
    tokio::join!(join_all((0..4).map(&get)), reload);
    assert_eq!(*sent.lock().unwrap(), [0, 1000, 2500, 4500, 6500].map(millis));
}
