//! Each row of the guide's table of schedules, against the other crate's own waits.

use std::iter;
use std::time::{Duration, SystemTime};

use backoff::backoff::Backoff as _;
use backon::{BackoffBuilder, ConstantBuilder, ExponentialBuilder};
use retry_policies::{RetryDecision, RetryPolicy};
use retry_runtime::test_util::VirtualTime;
use retry_runtime::{Backoff, Policy, retry, seed_jitter};
use tokio_retry::strategy;

/// Enough for every schedule here to reach its cap.
const RETRIES: usize = 14;

fn policy(backoff: Backoff, base_seconds: f64, max_seconds: f64) -> Policy {
    Policy::new()
        .unlimited_attempts()
        .backoff(backoff)
        .base_delay(Duration::from_secs_f64(base_seconds))
        .max_delay(Duration::from_secs_f64(max_seconds))
}

/// The shortest and the longest that each wait was in 2,000 calls, in seconds.
///
/// The other crates' jitter cannot be seeded. The odds that so many draws all miss the last 2% of a
/// range are under one in 10^17.
fn ranges<Waits: Iterator<Item = Duration>>(waits: impl Fn() -> Waits) -> [(f64, f64); RETRIES] {
    let mut ranges = [(f64::MAX, 0.0_f64); RETRIES];
    for _ in 0..2000 {
        for ((low, high), wait) in ranges.iter_mut().zip(waits()) {
            (*low, *high) = (low.min(wait.as_secs_f64()), high.max(wait.as_secs_f64()));
        }
    }
    ranges
}

#[track_caller]
fn assert_same<Waits: Iterator<Item = Duration>>(ours: Policy, theirs: impl Fn() -> Waits) {
    assert_close(ranges(|| ours.delays()), ranges(theirs));
}

#[track_caller]
fn assert_close(ours: [(f64, f64); RETRIES], theirs: [(f64, f64); RETRIES]) {
    for (ours, theirs) in ours.into_iter().zip(theirs) {
        let gap = (ours.0 - theirs.0).abs().max((ours.1 - theirs.1).abs());
        assert!(gap <= 0.02 * ours.1, "we wait {ours:?}, and they wait {theirs:?}");
    }
}

#[test]
fn backon() {
    seed_jitter(1);
    let growing = ExponentialBuilder::new().without_max_times();
    assert_same(policy(Backoff::Exponential, 1.0, 60.0), || growing.build());
    assert_same(policy(Backoff::EqualJitter, 2.0, 120.0), || growing.with_jitter().build());

    let constant = ConstantBuilder::new().without_max_times();
    let flat = policy(Backoff::EqualJitter, 2.0, 20.0).factor(1.0);
    assert_same(policy(Backoff::Fixed, 1.0, 20.0), || constant.build());
    assert_same(flat, || constant.with_jitter().build());
}

#[test]
fn tokio_retry() {
    seed_jitter(1);
    let cap = Duration::from_mins(1);
    let theirs = || strategy::ExponentialBackoff::from_millis(3).factor(100).max_delay(cap);
    assert_same(policy(Backoff::Exponential, 0.3, 60.0).factor(3.0), theirs);
    let jittered = policy(Backoff::FullJitter, 0.3, 60.0).factor(3.0);
    assert_same(jittered, || theirs().map(strategy::jitter));
}

#[test]
fn reqwest_retry() {
    seed_jitter(1);
    let theirs = retry_policies::policies::ExponentialBackoff::builder().build_with_max_retries(99);
    let wait = |retries| match theirs.should_retry(SystemTime::now(), retries) {
        RetryDecision::Retry { execute_after } => {
            Some(execute_after.duration_since(SystemTime::now()).unwrap_or_default())
        }
        RetryDecision::DoNotRetry => None,
    };
    assert_same(policy(Backoff::FullJitter, 1.0, 1800.0), || (0..).map_while(wait));
}

#[test]
fn backoff_has_the_same_shortest_waits_and_longer_longest() {
    seed_jitter(1);
    let ours = policy(Backoff::EqualJitter, 0.5, 60.0).factor(1.5);
    let theirs = || {
        let mut old = backoff::ExponentialBackoff::default();
        iter::from_fn(move || old.next_backoff())
    };
    assert_close(ranges(|| ours.delays()).map(|(low, high)| (low, 1.5 * high)), ranges(theirs));
}

#[test]
fn the_old_iterator_keeps_its_waits_and_its_count() {
    let old = ExponentialBuilder::new().with_jitter().with_jitter_seed(7).with_max_times(9);
    let time = VirtualTime::new();
    time.run(|| fail_by(old));
    assert_eq!(time.waits(), old.build().collect::<Vec<_>>());
}

#[retry(on = _, max_attempts = "unlimited", backoff = old.build())]
fn fail_by(old: ExponentialBuilder) -> Option<()> {
    None
}

#[test]
fn a_count_of_retries_saturates_to_no_limit() {
    let attempts = |retries: u32| Policy::new().max_attempts(retries.saturating_add(1));
    assert_eq!(attempts(3).delays().count(), ExponentialBuilder::new().build().count());
    assert_eq!(attempts(u32::MAX).get_max_attempts(), None);
}
