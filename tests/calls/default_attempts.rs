//! The default of 3 attempts applies only where nothing else bounds the call.

use std::iter::repeat;

use super::{Backoff, Duration, Policy, in_both_forms, millis, retry, secs};

const EVERY_SECOND: Policy = Policy::new().backoff(Backoff::Fixed).base_delay(secs(1));

macro_rules! assert_attempts {
    ($([$($option:tt)*] => $attempts:literal,)+) => {$({
        maybe_async! { #[retry($($option)*)] fn call(runs: &mut u32) -> Option<()> { *runs += 1; None } }
        let mut runs = 0;
        finish!(call(&mut runs));
        assert_eq!(runs, $attempts, stringify!($($option)*));
    })+};
}

in_both_forms! {
    #[test]
    fn time_decides_under_max_elapsed() {
        assert_attempts! {
            [policy = EVERY_SECOND] => 3,
            [backoff = "fixed", base_delay = "1s", max_elapsed = "9500ms"] => 10,
            [policy = EVERY_SECOND, max_elapsed = "9500ms"] => 10,
            [policy = EVERY_SECOND.max_elapsed(millis(9500))] => 10,
            [policy = EVERY_SECOND, max_elapsed = None::<Duration>] => 3,
        }
    }

    #[test]
    fn a_written_limit_stands_wherever_it_is_written() {
        assert_attempts! {
            [policy = EVERY_SECOND.max_attempts(3), max_elapsed = "1h"] => 3,
            [policy = EVERY_SECOND.max_elapsed(secs(3600)), max_attempts = 4] => 4,
            [policy = EVERY_SECOND.max_attempts(2), backoff = [secs(1); 5]] => 2,
            [backoff = repeat(secs(1)), max_attempts = 7] => 7,
        }
    }

    #[test]
    fn a_list_of_waits_is_used_whole() {
        assert_attempts! {
            [backoff = [secs(1); 5]] => 6,
            [backoff = vec![secs(1); 5], policy = EVERY_SECOND] => 6,
            [backoff = (1..).map(secs).take(7)] => 8,
            [backoff = EVERY_SECOND.max_attempts(9).delays(), max_attempts = "unlimited"] => 9,
            [backoff = Vec::<Duration>::new()] => 1,
            [backoff = [secs(1); 50], max_elapsed = "4500ms"] => 5,
        }
    }
}

#[test]
fn total_timeout_is_only_a_cap() {
    macro_rules! maybe_async {
        (#[$attribute:meta] $($function:tt)*) => { #[$attribute] async $($function)* };
    }
    macro_rules! finish {
        ($call:expr) => { retry_tests::finish_form!([async] super::VirtualTime::new(), $call) };
    }
    assert_attempts! {
        [policy = EVERY_SECOND, total_timeout = "1h"] => 3,
        [policy = EVERY_SECOND, total_timeout = "1500ms"] => 2,
        [backoff = [secs(1); 5], total_timeout = "1h"] => 6,
        [policy = EVERY_SECOND, max_elapsed = "1h", total_timeout = "9500ms"] => 10,
    }
}
