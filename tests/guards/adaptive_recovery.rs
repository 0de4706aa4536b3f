//! The adaptive rule lets go of a service that is well again, and not of one that is overloaded.

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use super::{
    BreakerState, CircuitBreaker, Duration, REFUSED, VirtualTime, ending, in_both_forms, io, retry,
    secs,
};

/// Offers `rate` calls, evenly over one second, and counts those that were refused.
fn refused_in_a_second(
    time: &VirtualTime,
    rate: u32,
    mut call: impl FnMut() -> io::Result<()>,
) -> u32 {
    let offer = |_| {
        time.advance(secs(1) / rate);
        u32::from(ending(call()) == REFUSED)
    };
    (0..rate).map(offer).sum()
}

in_both_forms! {
    maybe_async! {
        #[retry(breaker = breaker, max_attempts = 1)]
        fn call(breaker: &CircuitBreaker, server: &mut dyn FnMut() -> bool) -> io::Result<()> {
            if server() { Ok(()) } else { Err(io::ErrorKind::ConnectionReset.into()) }
        }
    }

    /// Runs phases of (seconds, share of failures), and gives the refusals in each second of the last.
    fn refusals(breaker: &CircuitBreaker, rate: u32, seed: u64, phases: &[(u32, f64)]) -> Vec<u32> {
        let (time, mut random) = (VirtualTime::seeded(seed), SmallRng::seed_from_u64(seed));
        let mut refused = Vec::new();
        for &(seconds, failing) in phases {
            let mut server = || !random.random_bool(failing);
            refused = (0..seconds)
                .map(|_| refused_in_a_second(&time, rate, || finish_on!(time, call(breaker, &mut server))))
                .collect();
        }
        refused
    }

    #[test]
    fn it_refuses_nothing_30_s_after_an_outage() {
        let windows = [secs(1), secs(30), secs(120), Duration::MAX];
        for (seed, (rate, window)) in (0..).zip([1, 3, 20].into_iter().flat_map(|rate| windows.map(|window| (rate, window)))) {
            for multiplier in [1.0, 1.1, 2.0, 10.0] {
                for background in [0.0, 0.01] {
                    let breaker = CircuitBreaker::adaptive(multiplier, window, 20);
                    let refused = refusals(&breaker, rate, seed, &[(20, background), (200, 1.0), (150, background)]);
                    assert_eq!(refused[30..], [0; 120], "{rate}/s, {background}, {breaker:?}");
                }
            }
        }
    }

    #[test]
    fn heavy_traffic_comes_back_by_steps() {
        let breaker = CircuitBreaker::adaptive(2.0, secs(120), 20);
        let refused = refusals(&breaker, 5000, 1, &[(10, 1.0), (20, 0.01)]);
        assert!(refused[2] > 4900 && refused[15..] == [0; 5], "{refused:?}");
    }

    #[test]
    fn it_sheds_again_in_the_next_outage() {
        let breaker = CircuitBreaker::adaptive(2.0, secs(20), 20);
        let refused = refusals(&breaker, 50, 1, &[(30, 1.0), (30, 0.0), (40, 1.0)]);
        assert!(refused[25..].iter().all(|refused| *refused >= 45), "{refused:?}");
    }

    #[test]
    fn an_overloaded_server_still_gets_a_multiple_of_its_capacity() {
        for (rate, capacity, multiplier) in [(200, 20, 2.0), (200, 20, 1.2), (50, 5, 2.0), (20, 1, 2.0)] {
            let (time, breaker) = (VirtualTime::seeded(2), CircuitBreaker::adaptive(multiplier, secs(30), 20));
            let mut second = || {
                let mut sent = 0;
                let mut server = || {
                    sent += 1;
                    sent <= capacity
                };
                rate - refused_in_a_second(&time, rate, || finish_on!(time, call(&breaker, &mut server)))
            };
            let sent: Vec<_> = std::iter::repeat_with(&mut second).take(300).collect();
            let load = f64::from(sent[100..].iter().sum::<u32>()) / f64::from(200 * capacity);
            assert!((0.8..1.3).contains(&(load / multiplier)), "{load} times {capacity}/s, {breaker:?}");
            assert_eq!(time.run(|| breaker.state()), BreakerState::Shedding);
        }
    }
}
