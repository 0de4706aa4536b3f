use std::sync::{Arc, RwLock};

use super::{
    Backoff, Duration, Flaky, Policy, VirtualTime, in_both_forms, io, millis, retry, secs,
};

const ATTEMPTS: usize = 4;
const STEADY: Policy = Policy::new().max_attempts(6).backoff(Backoff::Fixed).base_delay(secs(7));

in_both_forms! {
    /// The waits of a call that never succeeds, which must be one fewer than its attempts.
    macro_rules! waits {
        ($function:ident $(, $argument:expr)*) => {{
            let (time, down) = (VirtualTime::new(), Flaky::down());
            let error = finish_on!(time, $function(&down $(, $argument)*)).unwrap_err();
            assert_eq!(error.kind(), io::ErrorKind::ConnectionReset);
            assert_eq!(down.calls() as usize, time.waits().len() + 1);
            time.waits()
        }};
    }

    #[test]
    fn the_defaults_are_three_attempts_with_full_jitter() {
        maybe_async! { #[retry] fn call(flaky: &Flaky) -> io::Result<u32> { flaky.call() } }
        let waits = waits!(call);
        assert!(waits.len() == 2 && waits[0] < millis(100) && waits[1] < millis(200) && !waits[0].is_zero(), "{waits:?}");
    }

    #[test]
    fn exponential_does_not_wait_after_the_last_attempt() {
        maybe_async! {
            #[retry(max_attempts = 5, backoff = "exponential", base_delay = "1s")]
            fn call(flaky: &Flaky) -> io::Result<u32> { flaky.call() }
        }
        assert_eq!(waits!(call), [1, 2, 4, 8].map(secs));
    }

    #[test]
    fn each_name_means_its_schedule() {
        macro_rules! check {
            ($name:literal, $variant:ident) => {{
                maybe_async! { #[retry(max_attempts = 7, backoff = $name)] fn named(flaky: &Flaky) -> io::Result<u32> { flaky.call() } }
                maybe_async! { #[retry(max_attempts = 7, backoff = Backoff::$variant)] fn typed(flaky: &Flaky) -> io::Result<u32> { flaky.call() } }
                assert_eq!(waits!(named), waits!(typed));
                waits!(named)
            }};
        }
        let all = std::collections::HashSet::from([
            check!("none", None), check!("fixed", Fixed), check!("linear", Linear), check!("fibonacci", Fibonacci),
            check!("exponential", Exponential), check!("exponential_jitter", ExponentialJitter), check!("full_jitter", FullJitter),
            check!("equal_jitter", EqualJitter), check!("decorrelated_jitter", DecorrelatedJitter),
        ]);
        assert_eq!(all.len(), 9);
    }

    #[test]
    fn duration_literals_and_constants() {
        maybe_async! {
            #[retry(max_delay = "1m 30s", factor = 10, base_delay = "1.5s", backoff = "exponential", max_attempts = ATTEMPTS,)]
            fn call(flaky: &Flaky) -> io::Result<u32> { flaky.call() }
        }
        assert_eq!(waits!(call), [1500, 15_000, 90_000].map(millis));
    }

    #[test]
    fn run_time_nonsense_is_clamped() {
        maybe_async! {
            #[retry(max_attempts = attempts, backoff = "exponential", factor = factor, base_delay = base, max_delay = secs(5))]
            fn call(flaky: &Flaky, attempts: i64, factor: f32, base: Duration) -> io::Result<u32> { flaky.call() }
        }
        assert!(waits!(call, -3, 2.0, secs(1)).is_empty());
        assert_eq!(waits!(call, 3, f32::NAN, secs(1)), [secs(1); 2]);
        assert_eq!(waits!(call, 2, 2.0, Duration::MAX), [secs(5)]);
    }

    #[test]
    fn a_value_is_evaluated_once_and_before_the_body_changes_it() {
        maybe_async! {
            #[retry(max_attempts = counter.call().unwrap() + *limit, backoff = "none")]
            fn call(flaky: &Flaky, counter: &Flaky, limit: &mut u32) -> io::Result<u32> { *limit += 1; flaky.call() }
        }
        let counter = Flaky::failing(0);
        assert_eq!((waits!(call, &counter, &mut 3).len(), counter.calls()), (3, 1));
    }

    #[test]
    fn options_override_a_policy_in_any_order() {
        maybe_async! { #[retry(policy = STEADY)] fn whole(flaky: &Flaky) -> io::Result<u32> { flaky.call() } }
        maybe_async! { #[retry(max_attempts = 2, policy = STEADY)] fn before(flaky: &Flaky) -> io::Result<u32> { flaky.call() } }
        maybe_async! { #[retry(policy = STEADY, max_attempts = 2)] fn after(flaky: &Flaky) -> io::Result<u32> { flaky.call() } }
        assert_eq!(waits!(whole), [secs(7); 5]);
        assert_eq!([waits!(before), waits!(after)], [[secs(7)]; 2]);
    }

    #[test]
    fn a_policy_behind_a_pointer_or_a_lock() {
        maybe_async! { #[retry(policy = policy)] fn shared(flaky: &Flaky, policy: Arc<Policy>) -> io::Result<u32> { flaky.call() } }
        maybe_async! {
            #[retry(policy = policy.read().unwrap())]
            fn locked(flaky: &Flaky, policy: &RwLock<Policy>) -> io::Result<u32> {
                *policy.try_write().unwrap() = Policy::new();
                flaky.call()
            }
        }
        assert_eq!(waits!(shared, Arc::new(STEADY)).len(), 5);
        assert_eq!(waits!(locked, &RwLock::new(STEADY)).len(), 5);
    }

    #[test]
    fn an_own_schedule_ends_the_call_when_it_ends() {
        maybe_async! {
            #[retry(backoff = waits, max_attempts = "unlimited")]
            fn listed(flaky: &Flaky, waits: &[Duration]) -> io::Result<u32> { flaky.call() }
        }
        assert_eq!(waits!(listed, &[secs(1), secs(600)]), [secs(1), secs(600)]);
    }

    #[test]
    fn an_own_schedule_obeys_written_limits() {
        maybe_async! {
            #[retry(backoff = (1..).map(|n| secs(n * n)), max_attempts = 5, max_delay = "10s")]
            fn squares(flaky: &Flaky) -> io::Result<u32> { flaky.call() }
        }
        assert_eq!(waits!(squares), [1, 4, 9, 10].map(secs));
    }
}
