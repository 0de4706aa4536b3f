//! The delay that a percentile learns.

use std::io;
use std::time::Duration;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{Hedge, retrying};
use retry_tests::script::{millis, secs};
use tokio::time::timeout;

use crate::{DENIED, Service, get};

/// Makes calls that take `latency` without ever yielding, and so get no copy.
fn learn(hedge: &Hedge, samples: u32, latency: Duration) -> Option<Duration> {
    for _ in 0..samples {
        let time = VirtualTime::new();
        let call = retrying!(hedge = hedge, async {
            time.advance(latency);
            io::Result::Ok(())
        });
        futures::executor::block_on(time.run_async(call)).unwrap();
    }
    hedge.delay()
}

#[test]
fn a_percentile_waits_for_samples_and_follows_a_change_both_ways() {
    let hedge = Hedge::percentile(0.95);
    assert_eq!(learn(&hedge, 99, millis(10)), None);
    for (samples, latency) in [(1, 10), (2000, 10), (70, 300), (2000, 300), (1000, 2)] {
        let (latency, delay) = (millis(latency), learn(&hedge, samples, millis(latency)));
        assert!((latency..latency * 107 / 100).contains(&delay.unwrap()), "{delay:?}");
    }
}

#[test]
fn any_share_and_any_latency_give_a_delay() {
    let year = secs(365 * 24 * 3600);
    let highest = [f64::NAN, f64::INFINITY, 1.0].map(|share| (share, 50_000));
    for (share, samples) in [(-1.0, 5), (0.0, 5), (0.5, 10), (95.0, 100)].into_iter().chain(highest)
    {
        let delay = |latency| learn(&Hedge::percentile(share), samples, latency).unwrap();
        assert_eq!(delay(Duration::ZERO), Duration::from_micros(1), "{share}");
        assert_eq!(delay(year), Duration::from_micros(1 << 32), "{share}");
    }
}

#[test]
fn only_a_number_from_50_up_is_a_percentage() {
    let settings = |share| format!("{:?}", Hedge::percentile(share));
    for (written, meant) in [(50.0, 0.5), (95.0, 0.95), (100.0, 1.0), (1.5, 1.0), (49.0, 1.0)] {
        assert_eq!(settings(written), settings(meant));
    }
    assert_ne!(settings(0.5), settings(1.0));
}

#[test]
fn the_95th_percentile_is_passed_by_few_calls_and_by_the_whole_tail() {
    // Scaled, so that the percentile falls at each part of a bucket.
    for scale in 100..108 {
        let (hedge, mut random) = (Hedge::percentile(0.95), SmallRng::seed_from_u64(scale));
        let mut slow = 0;
        for _ in 0..10_000 {
            let usual = Duration::from_micros(random.random_range(100 * scale..200 * scale));
            let latency = if random.random_bool(0.01) { millis(1000) } else { usual };
            slow += u32::from(hedge.delay().is_some_and(|delay| latency > delay));
            learn(&hedge, 1, latency);
        }
        assert!((75..600).contains(&slow) && hedge.delay() < Some(millis(24)), "{slow}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_copy_that_lost_counts_for_as_long_as_it_ran() {
    let hedge = Hedge::percentile(0.5).max_extra_load(1.0);
    let learnt = learn(&hedge, 10, millis(10)).unwrap();
    for _ in 0..50 {
        get(&Service::new(&[(1000, None), (5, None)]), &hedge).await.unwrap();
    }
    assert!((learnt + millis(5)..millis(50)).contains(&hedge.delay().unwrap()), "{hedge:?}");
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_call_counts_and_a_failed_one_does_not() {
    let hedge = Hedge::percentile(0.5);
    for _ in 0..10 {
        get(&Service::new(&[(1, DENIED)]), &hedge).await.unwrap_err();
    }
    assert_eq!(hedge.delay(), None);
    for _ in 0..10 {
        timeout(millis(200), get(&Service::new(&[(1000, None)]), &hedge)).await.unwrap_err();
    }
    assert!((millis(200)..millis(214)).contains(&hedge.delay().unwrap()));
}

#[test]
fn learning_takes_no_more_memory_as_it_goes() {
    let hedge = Hedge::percentile(0.95);
    learn(&hedge, 1, millis(1));
    let kept = allocation_counter::measure(|| {
        (1..3000).for_each(|latency| _ = learn(&hedge, 1, millis(latency)));
    });
    assert_eq!(kept.bytes_current, 0);
}
