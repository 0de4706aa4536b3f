use retry_runtime::{Budget, CircuitBreaker};
use retry_tests::script::timed;

use super::*;

#[retry(with = retry)]
fn call(retry: &Retry, flaky: &Flaky) -> io::Result<u32> {
    flaky.call()
}

fn attempts(retry: &Retry) -> u32 {
    let down = Flaky::down();
    timed(|| call(retry, &down)).0.unwrap_err();
    down.calls()
}

#[test]
fn later_calls_take_the_new_settings_through_every_clone() {
    let retry = Retry::default();
    let clone = retry.clone();
    retry.reload(Policy::new().max_attempts(6));
    assert_eq!([attempts(&retry), attempts(&clone), attempts(&clone.clone())], [6; 3]);
    assert_eq!(clone.get_policy().get_max_attempts(), Some(6));
}

#[test]
fn a_call_that_has_begun_keeps_the_old_ones() {
    let (retry, down) = (Retry::default(), Flaky::down());
    let (outcome, _) = timed(|| {
        retrying!(with = retry, {
            retry.reload(Policy::new().max_attempts(9));
            down.call()
        })
    });
    assert_eq!((outcome.is_err(), down.calls(), attempts(&retry)), (true, 3, 9));
}

#[test]
fn a_guard_keeps_its_state_only_if_its_settings_are_the_same() {
    let breaker =
        |failures| Retry::default().breaker(CircuitBreaker::consecutive(failures, secs(3600)));
    let retry = breaker(1);
    assert_eq!(attempts(&retry), 3);
    retry.reload(breaker(1).total_timeout(secs(60)));
    assert_eq!(attempts(&retry), 0);
    retry.reload(breaker(2));
    assert_eq!(attempts(&retry), 3);

    let budget =
        |tokens| Retry::default().budget(Budget::new(tokens, 0.0).refill_every(Duration::MAX));
    let retry = budget(2);
    assert_eq!(attempts(&retry), 3);
    retry.reload(budget(2));
    assert_eq!(attempts(&retry), 1);
    retry.reload(budget(1));
    assert_eq!(attempts(&retry), 2);
    retry.reload(Retry::default());
    assert_eq!(attempts(&retry), 3);
}

#[test]
fn the_name_quiet_and_a_stop_outlast_it() {
    let retry = Retry::default().name("orders").quiet();
    retry.reload(Policy::new().max_attempts(2));
    let (_, logs) = Logs::capture(|| attempts(&retry));
    assert_eq!((logs.matching("DEBUG").len(), logs.matching("orders").len()), (2, 2));
    retry.stop();
    retry.reload(retry.clone());
    assert_eq!((retry.is_stopped(), attempts(&retry)), (true, 1));
}
