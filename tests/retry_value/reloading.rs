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

#[test]
fn a_setter_changes_only_its_own_setting() {
    let reloaded = |through_a_clone: bool| {
        let retry = Retry::default().breaker(CircuitBreaker::consecutive(1, secs(3600)));
        let clone = retry.clone();
        if through_a_clone { &clone } else { &retry }.reload(Policy::new().max_attempts(9));
        retry
    };
    for retry in [reloaded(false), reloaded(true), reloaded(true).clone()] {
        let edited = retry.quiet().name("orders");
        assert_eq!([attempts(&edited), attempts(&edited)], [9, 9], "the breaker stays removed");

        edited.reload(Policy::new().max_attempts(4));
        assert_eq!(attempts(&edited.total_timeout(secs(3600))), 4);
    }
}

#[test]
fn a_value_that_a_setter_has_made_is_reloaded_separately() {
    let original = Retry::new(Policy::new().max_attempts(2));
    let edited = original.clone().name("orders");
    edited.reload(Policy::new().max_attempts(5));
    original.reload(Policy::new().max_attempts(7));
    assert_eq!([attempts(&original), attempts(&edited)], [7, 5]);
}

#[test]
fn a_reload_logs_what_it_changed() {
    let guarded = |attempts| {
        Retry::new(Policy::new().max_attempts(attempts))
            .attempt_timeout(secs(2))
            .breaker(CircuitBreaker::consecutive(1, secs(3600)))
    };
    let retry = guarded(1).name("orders");
    let logged = |new: Retry| Logs::capture(|| retry.reload(new)).1.0;

    assert_eq!(logged(guarded(1)), [""; 0]);
    assert_eq!(
        logged(guarded(2).budget(Budget::standard())),
        [r#"INFO retry: settings reloaded name="orders" changed="max_attempts, budget""#]
    );
    let emptied = r#"removed="max_attempts, attempt_timeout, breaker, budget""#;
    assert_eq!(
        logged(Retry::default()),
        [format!(r#"INFO retry: settings reloaded name="orders" {emptied}"#)]
    );
}
