//! Seeded properties of the nine schedules.

use std::collections::HashSet;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use super::{Backoff, Duration, Policy, millis, secs};

const JITTERED: [Backoff; 4] = [
    Backoff::ExponentialJitter,
    Backoff::FullJitter,
    Backoff::EqualJitter,
    Backoff::DecorrelatedJitter,
];
const PLAIN: [Backoff; 5] =
    [Backoff::None, Backoff::Fixed, Backoff::Linear, Backoff::Fibonacci, Backoff::Exponential];

fn every_schedule() -> impl Iterator<Item = Policy> {
    PLAIN
        .into_iter()
        .chain(JITTERED)
        .map(|backoff| Policy::new().unlimited_attempts().backoff(backoff))
}

fn seconds(policy: Policy) -> Vec<u64> {
    policy.base_delay(secs(1)).max_attempts(9).delays().map(|wait| wait.as_secs()).collect()
}

#[test]
fn the_plain_schedules_are_exact() {
    let of = |backoff| seconds(Policy::new().backoff(backoff));
    assert_eq!(of(Backoff::None), [0; 8]);
    assert_eq!(of(Backoff::Fixed), [1; 8]);
    assert_eq!(of(Backoff::Linear), [1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!(of(Backoff::Fibonacci), [1, 1, 2, 3, 5, 8, 13, 20]);
    assert_eq!(of(Backoff::Exponential), [1, 2, 4, 8, 16, 20, 20, 20]);
}

#[test]
fn precision_is_finer_than_a_millisecond() {
    let policy = Policy::new()
        .backoff(Backoff::Exponential)
        .base_delay(Duration::from_nanos(1002))
        .factor(1.5);
    assert_eq!(policy.delays().collect::<Vec<_>>(), [1002, 1503].map(Duration::from_nanos));
}

#[test]
fn nonsense_is_clamped() {
    let exponential = Policy::new().backoff(Backoff::Exponential);
    for factor in [f64::NAN, f64::NEG_INFINITY, -2.0, 0.0, 0.5] {
        assert_eq!(seconds(exponential.factor(factor)), [1; 8], "{factor}");
    }
    assert_eq!(seconds(exponential.factor(f64::INFINITY))[..3], [1, 20, 20]);
    assert_eq!(exponential.max_attempts(0).delays().count(), 0);
    assert_eq!(exponential.base_delay(secs(9)).max_delay(secs(2)).delays().next(), Some(secs(2)));
}

#[test]
fn the_default_cap_lets_a_large_base_grow() {
    let waits = |base| {
        let policy = Policy::new().backoff(Backoff::Exponential).base_delay(secs(base));
        policy.max_attempts(6).delays().map(|wait| wait.as_secs()).collect::<Vec<_>>()
    };
    assert_eq!(waits(5), [5, 10, 20, 20, 20]);
    assert_eq!(waits(20), [20, 40, 80, 160, 160]);
    assert_eq!(waits(90), [90, 180, 360, 720, 720]);
}

/// The range of the `n`-th wait, in seconds.
fn range(
    backoff: Backoff,
    (base, cap, factor): (f64, f64, f64),
    n: i32,
    previous: f64,
) -> (f64, f64) {
    let ceiling = cap.min(base * factor.powi(n));
    match backoff {
        Backoff::ExponentialJitter => (0.9 * ceiling, cap.min(1.1 * ceiling)),
        Backoff::FullJitter => (0.0, ceiling),
        Backoff::EqualJitter => (ceiling / 2.0, ceiling),
        _ => (base, cap.min(3.0 * previous)),
    }
}

#[test]
fn jitter_is_uniform_over_its_range_for_random_settings() {
    let mut random = SmallRng::seed_from_u64(1);
    for backoff in JITTERED {
        let mut tenths = [0_u32; 10];
        let mut sum = 0.0;
        for seed in 0..2000 {
            let base = Duration::from_micros(random.random_range(100..2_000_000));
            let (cap, factor) = (base * random.random_range(2..500), random.random_range(1.0..4.0));
            let policy = Policy::new()
                .max_attempts(21)
                .backoff(backoff)
                .base_delay(base)
                .max_delay(cap)
                .factor(factor);
            let mut previous = base.as_secs_f64();
            for (n, wait) in (0..).zip(policy.delays().seed(seed)) {
                let (low, high) =
                    range(backoff, (base.as_secs_f64(), cap.as_secs_f64(), factor), n, previous);
                previous = wait.as_secs_f64();
                assert!(
                    wait <= cap && (low - 1e-9..=high + 1e-9).contains(&previous),
                    "{policy:?}: wait {n} is {wait:?}"
                );
                let position = (previous - low) / (high - low);
                sum += position;
                tenths[(1..10).filter(|tenth| position >= f64::from(*tenth) / 10.0).count()] += 1;
            }
        }
        assert!((sum / 40_000.0 - 0.5).abs() < 0.01, "{backoff:?} has the mean {}", sum / 40_000.0);
        assert!(tenths.iter().all(|count| (3700..4300).contains(count)), "{backoff:?}: {tenths:?}");
    }
}

#[test]
fn clients_at_the_cap_do_not_pile_up() {
    for backoff in JITTERED {
        let policy = Policy::new().unlimited_attempts().backoff(backoff).max_delay(secs(1));
        let waits: HashSet<_> =
            (0..1000).filter_map(|seed| policy.delays().seed(seed).nth(40)).collect();
        assert!(
            waits.len() > 995 && !waits.contains(&secs(1)),
            "{backoff:?} gave {} distinct waits",
            waits.len()
        );
    }
}

#[test]
fn no_extreme_overflows() {
    let durations =
        [Duration::ZERO, Duration::from_nanos(1), secs(1), secs(u64::MAX / 3), Duration::MAX];
    for policy in every_schedule() {
        for (base, cap) in durations.into_iter().flat_map(|base| durations.map(|cap| (base, cap))) {
            for factor in [1.0, 1.000_000_1, 2.0, f64::MAX, f64::INFINITY] {
                let policy = policy.base_delay(base).max_delay(cap).factor(factor);
                assert!(policy.delays().seed(3).take(300).all(|wait| wait <= cap), "{policy:?}");
            }
        }
    }
}

#[test]
fn the_last_attempt_numbers_still_wait() {
    let far = u32::MAX as usize;
    for backoff in [
        Backoff::Linear,
        Backoff::Fibonacci,
        Backoff::Exponential,
        Backoff::ExponentialJitter,
        Backoff::EqualJitter,
    ] {
        for cap in [secs(20), Duration::MAX] {
            let policy = Policy::new().unlimited_attempts().backoff(backoff).max_delay(cap);
            let waits: Vec<_> = policy.delays().seed(0).skip(far - 2).take(5).collect();
            assert!(
                waits.len() == 5 && waits.iter().all(|wait| (secs(10)..=cap).contains(wait)),
                "{backoff:?}: {waits:?}"
            );
        }
    }
    assert_eq!(Policy::new().max_attempts(u32::MAX - 1).delays().skip(far - 4).count(), 2);
}

#[test]
fn skipping_agrees_with_iterating() {
    for policy in every_schedule() {
        let all: Vec<_> = policy.delays().seed(5).take(30).collect();
        assert_eq!(policy.delays().seed(5).nth(29), Some(all[29]), "{policy:?}");
    }
}

#[test]
fn unseeded_calls_and_threads_differ() {
    let first_waits = || Policy::new().base_delay(millis(1 << 30)).delays().collect::<Vec<_>>();
    let seen = [first_waits(), first_waits(), std::thread::spawn(first_waits).join().unwrap()];
    assert_eq!(HashSet::from(seen).len(), 3);
}

#[test]
fn a_seeded_thread_repeats() {
    let run = |seed| {
        retry_runtime::seed_jitter(seed);
        [(); 2].map(|()| Policy::new().delays().collect::<Vec<_>>())
    };
    let [first, again, other] =
        std::thread::spawn(move || [run(1), run(1), run(2)]).join().unwrap();
    assert!(first == again && first != other && first[0] != first[1]);
}

#[test]
fn jitter_spreads_where_the_base_reaches_the_cap() {
    let policies = [
        Policy::new().base_delay(secs(30)),
        Policy::new().base_delay(secs(5)).max_delay(secs(5)),
        Policy::new().base_delay(secs(9)).max_delay(secs(5)),
    ];
    for policy in JITTERED.into_iter().flat_map(|backoff| policies.map(|it| it.backoff(backoff))) {
        for n in 0..2 {
            let waits = || (0..200).filter_map(|seed| policy.delays().seed(seed).nth(n));
            let spread = waits().max().unwrap().saturating_sub(waits().min().unwrap());
            assert!(spread > millis(450), "{policy:?} spreads wait {n} over {spread:?}");
        }
    }
}

#[test]
fn time_ends_the_waits_where_no_attempt_limit_is_set() {
    let timed = Policy::new().backoff(Backoff::Exponential).base_delay(secs(1));
    let timed = timed.max_elapsed(secs(40));
    assert_eq!(timed.delays().collect::<Vec<_>>(), [1, 2, 4, 8, 16].map(secs));
    assert_eq!((timed.delays().nth(4), timed.delays().nth(5)), (Some(secs(16)), None));
    assert_eq!(timed.max_attempts(3).delays().count(), 2);
    assert_eq!(timed.backoff(Backoff::None).delays().count(), 40_000);

    let mut jittered = timed.backoff(Backoff::FullJitter).delays().seed(1);
    assert!(jittered.by_ref().sum::<Duration>() <= secs(40));
    assert!((0..100).all(|_| jittered.next().is_none()));
}

#[test]
fn a_schedule_is_named_in_text() {
    for backoff in PLAIN.into_iter().chain(JITTERED) {
        assert_eq!(backoff.to_string().parse(), Ok(backoff));
        assert_eq!(format!("{backoff:?}").parse(), Ok(backoff));
    }
    assert_eq!(format!("{:>12}", Backoff::FullJitter), " full_jitter");
    let error = "jitter".parse::<Backoff>().unwrap_err().to_string();
    assert!(error.starts_with("expected one of none, fixed, linear"), "{error}");
}

#[test]
fn a_policy_tells_the_settings_in_effect() {
    let limits = |policy: Policy| (policy.get_max_attempts(), policy.get_max_elapsed());
    let timed = Policy::new().max_elapsed(secs(9));
    assert_eq!(limits(Policy::new()), (Some(3), None));
    assert_eq!(limits(Policy::new().unlimited_attempts()), (None, None));
    assert_eq!(limits(timed), (None, Some(secs(9))));
    assert_eq!(limits(timed.max_attempts(3)), (Some(3), Some(secs(9))));

    let slow = Policy::new().backoff(Backoff::Linear).base_delay(secs(90)).factor(0.5);
    assert_eq!((slow.get_backoff(), slow.get_factor()), (Backoff::Linear, 1.0));
    assert_eq!(
        [slow.get_base_delay(), slow.get_max_delay(), slow.get_max_retry_after()],
        [90, 720, 60].map(secs)
    );
}
