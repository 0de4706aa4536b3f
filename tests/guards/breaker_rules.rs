//! The failure-rate and adaptive rules.

use super::{
    BreakerState, CircuitBreaker, Duration, Flaky, REFUSED, VirtualTime, begin, ending, io, retry,
    secs,
};

#[retry(breaker = breaker, max_attempts = 1)]
fn call(breaker: &CircuitBreaker, succeeds: bool) -> io::Result<()> {
    if succeeds { Ok(()) } else { Err(io::ErrorKind::ConnectionReset.into()) }
}

/// The state after a run of calls, where `x` fails and `.` succeeds.
fn after(breaker: &CircuitBreaker, outcomes: &str) -> BreakerState {
    for outcome in outcomes.chars() {
        assert_eq!(ending(call(breaker, outcome == '.')), None, "refused during {outcomes}");
    }
    breaker.state()
}

#[test]
fn the_failure_rate_needs_its_minimum_and_slides() {
    let half_of_six =
        |outcomes| after(&CircuitBreaker::failure_rate(0.5, 6, 4, secs(30)), outcomes);
    for closed in ["xxx", "xxx.", "..x..x..x..x", "..........xx", "xx......xx"] {
        assert_eq!(half_of_six(closed), BreakerState::Closed, "{closed}");
    }
    for open in ["xxxx", ".x.x", "..........xxx", "..........x.x.x"] {
        assert_eq!(half_of_six(open), BreakerState::Open, "{open}");
    }
}

#[test]
fn any_numbers_make_a_working_breaker() {
    VirtualTime::new().run(|| {
        for number in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -1.0, 0.0, 7.0] {
            for count in [0, 1] {
                assert_eq!(
                    after(
                        &CircuitBreaker::failure_rate(number, count, u32::MAX, Duration::MAX),
                        "..x"
                    ),
                    BreakerState::Open
                );
                for window in [Duration::ZERO, Duration::MAX] {
                    let adaptive = CircuitBreaker::adaptive(number, window, count);
                    assert_eq!(after(&adaptive, "x"), BreakerState::Shedding, "{number}");
                    adaptive.reset();
                    assert_eq!(after(&adaptive, "..."), BreakerState::Closed);
                }
            }
            assert_eq!(
                after(
                    &CircuitBreaker::failure_rate(number, u32::MAX, u32::MAX, Duration::ZERO),
                    "xxx"
                ),
                BreakerState::Closed
            );
        }
    });
}

#[test]
fn the_adaptive_rule_sends_a_multiple_of_what_is_accepted() {
    #[retry(breaker = breaker)]
    fn limited(breaker: &CircuitBreaker, sent_this_second: &mut u32, capacity: u32) -> Option<()> {
        *sent_this_second += 1;
        (*sent_this_second <= capacity).then_some(())
    }
    let (time, breaker) = (VirtualTime::seeded(4), CircuitBreaker::adaptive(2.0, secs(20), 20));
    let second = |capacity| {
        let (mut sent, end) = (0, time.elapsed() + secs(1));
        for _ in 0..1000 {
            time.run(|| limited(&breaker, &mut sent, capacity));
        }
        time.advance(end.saturating_sub(time.elapsed()));
        sent
    };
    assert_eq!((second(1000), time.run(|| breaker.state())), (1000, BreakerState::Closed));
    let overloaded: Vec<_> = (0..200).map(|_| second(100)).collect();
    let sent: u32 = overloaded[150..].iter().sum();
    assert!((190..210).contains(&(sent / 50)), "{overloaded:?}");
    assert_eq!(time.run(|| breaker.state()), BreakerState::Shedding);
    let recovering: Vec<_> = (0..60).map(|_| second(1000)).collect();
    assert_eq!(
        (recovering.last(), time.run(|| breaker.state())),
        (Some(&1000), BreakerState::Closed)
    );
}

#[test]
fn the_adaptive_rule_forgets_after_its_window() {
    let (time, breaker) = (VirtualTime::new(), CircuitBreaker::adaptive(2.0, secs(60), 10));
    time.run(|| {
        assert_eq!(after(&breaker, "xxxxxxxxx"), BreakerState::Closed);
        assert!((0..1000).filter(|_| ending(call(&breaker, false)) == REFUSED).count() > 980);
        time.advance(secs(60));
        assert_eq!(after(&breaker, "."), BreakerState::Closed);
    });
}

#[test]
fn calls_in_flight_do_not_look_like_failures() {
    #[retry(breaker = breaker)]
    async fn hangs(breaker: &CircuitBreaker, started: &Flaky) -> io::Result<()> {
        started.call()?;
        std::future::pending().await
    }
    let (breaker, started) = (CircuitBreaker::adaptive(1.0, secs(60), 1), Flaky::failing(0));
    let burst: Vec<_> = (0..500).map(|_| begin(hangs(&breaker, &started))).collect();
    assert_eq!((burst.len(), started.calls(), breaker.state()), (500, 500, BreakerState::Closed));
}
