//! Which calls a name stands for. One that stands for none fails the test.

use super::*;

struct Shop;

impl Shop {
    #[retry(max_attempts = 1)]
    fn charge() -> Option<()> {
        Some(())
    }

    #[retry(max_attempts = 1, name = "billing")]
    fn labelled() -> Option<()> {
        Some(())
    }
}

#[test]
fn a_name_is_a_label_or_the_end_of_a_path() {
    for name in ["charge", "Shop::charge", "faults::names::Shop::charge"] {
        assert_eq!(injecting(name, [Fault::Refused]).run(Shop::charge), None);
    }
    let time = injecting("billing", [Fault::Refused]);
    assert_eq!(time.run(|| (Shop::charge(), Shop::labelled())), (Some(()), None));
}

#[test]
fn a_name_that_matched_no_call_fails_and_lists_those_that_ran() {
    for name in ["chrage", "arge", "Shop", ""] {
        let parts = [&*format!("no call matched `{name}`"), "`faults::names::Shop::charge`"];
        assert_panics(&parts, || injecting(name, [Fault::Refused]).run(Shop::charge));
    }
}

#[test]
fn a_call_off_the_clock_does_not_count() {
    assert_panics(&["no retried call ran inside `run`"], || {
        let _time = injecting("charge", [Fault::Refused]);
        assert_eq!(Shop::charge(), Some(()));
    });
}

#[test]
fn a_clone_that_is_never_dropped_does_not_hide_a_wrong_name() {
    assert_panics(&["no call matched `chrage`"], || {
        let time = injecting("chrage", [Fault::Refused]);
        std::mem::forget(time.clone());
        time.run(Shop::charge)
    });
}

#[test]
fn a_future_may_outlive_its_clock() {
    let future = injecting("charge", [Fault::Refused]).run_async(async { Shop::charge() });
    assert_eq!(block_on(future), None);
}

#[test]
fn a_test_that_is_already_failing_keeps_its_own_message() {
    assert_panics(&["the real cause"], || {
        let _time = injecting("chrage", [Fault::Refused]);
        assert_eq!(Shop::charge(), None, "the real cause");
    });
}
