use super::{Duration, Flaky, Policy, VirtualTime, in_both_forms, io, retry, secs};

in_both_forms! {
    #[test]
    fn no_wait_begins_that_would_end_past_max_elapsed() {
        maybe_async! {
            #[retry(max_attempts = "unlimited", max_elapsed = "10s", backoff = "exponential", base_delay = "1s")]
            fn call(flaky: &Flaky) -> io::Result<u32> { flaky.call() }
        }
        let time = VirtualTime::new();
        assert_eq!(finish_on!(time, call(&Flaky::down())).unwrap_err().kind(), io::ErrorKind::ConnectionReset);
        assert_eq!(time.waits(), [1, 2, 4].map(secs));
    }

    #[test]
    fn time_inside_attempts_counts_and_is_never_cut_short() {
        maybe_async! {
            #[retry(policy = Policy::new().unlimited_attempts().max_elapsed(secs(10)), backoff = "none")]
            fn slow(flaky: &Flaky, time: &VirtualTime) -> io::Result<u32> { time.advance(secs(4)); flaky.call() }
        }
        let (time, down) = (VirtualTime::new(), Flaky::down());
        assert!(finish_on!(time, slow(&down, &time)).is_err());
        assert_eq!((down.calls(), time.elapsed()), (3, secs(12)));
        assert_eq!(finish_on!(time, slow(&Flaky::failing(2), &time)).unwrap(), 3);
    }

    #[test]
    fn a_slow_hook_counts_too() {
        maybe_async! {
            #[retry(max_attempts = 9, max_elapsed = "10s", backoff = "fixed", base_delay = "3s", on_retry = |_, _| time.advance(secs(8)))]
            fn call(flaky: &Flaky, time: &VirtualTime) -> io::Result<u32> { flaky.call() }
        }
        let (time, down) = (VirtualTime::new(), Flaky::down());
        assert!(finish_on!(time, call(&down, &time)).is_err());
        assert_eq!((down.calls(), time.waits()), (1, vec![]));
    }

    #[test]
    fn the_largest_durations_do_not_panic() {
        maybe_async! {
            #[retry(max_attempts = 3, max_elapsed = Duration::MAX, backoff = "fixed", base_delay = Duration::MAX)]
            fn call(flaky: &Flaky) -> io::Result<u32> { flaky.call() }
        }
        assert_eq!(finish!(call(&Flaky::failing(2))).unwrap(), 3);
    }

    #[test]
    fn unlimited_means_it() {
        maybe_async! { #[retry(max_attempts = "unlimited")] fn call(flaky: &Flaky) -> io::Result<u32> { flaky.call() } }
        assert_eq!(finish!(call(&Flaky::failing(5000))).unwrap(), 5001);
    }

    #[test]
    fn the_last_error_is_returned_unchanged() {
        maybe_async! { #[retry] fn call(flaky: &Flaky) -> Result<u32, u32> { flaky.call_or(|| flaky.calls()) } }
        assert_eq!(finish!(call(&Flaky::down())), Err(3));
    }

    #[test]
    fn the_failed_result_is_dropped_before_the_wait() {
        struct Connection<'a>(&'a VirtualTime, &'a std::sync::Mutex<Vec<Duration>>);
        impl Drop for Connection<'_> {
            fn drop(&mut self) {
                self.1.lock().unwrap().push(self.0.elapsed());
            }
        }
        maybe_async! {
            #[retry(backoff = "fixed", base_delay = "1s")]
            fn call<'a>(connect: impl Fn() -> Connection<'a>) -> Result<(), Connection<'a>> { Err(connect()) }
        }
        let (time, closed_at) = (VirtualTime::new(), std::sync::Mutex::default());
        drop(finish_on!(time, call(|| Connection(&time, &closed_at))));
        assert_eq!(*closed_at.lock().unwrap(), [0, 1, 2].map(secs));
    }
}

#[test]
fn waits_count_even_under_a_sleep_that_returns_at_once() {
    #[retry(max_attempts = "unlimited", max_elapsed = "1h", backoff = "fixed", base_delay = "25m", sleep = drop)]
    fn call(flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
    let flaky = Flaky::failing(50);
    assert_eq!((call(&flaky).is_err(), flaky.calls()), (true, 3));
}
