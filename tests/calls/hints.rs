use retry_runtime::{Classify, TransientError, Verdict};

use super::{Duration, Flaky, VirtualTime, in_both_forms, millis, retry, secs};

fn busy(flaky: &Flaky, hint: Duration) -> anyhow::Result<u32> {
    Ok(flaky.call_or(|| TransientError::new("busy").after(hint))?)
}

struct GoAway;

impl Classify for GoAway {
    fn classify(&self) -> Verdict {
        Verdict::transient().do_not_retry()
    }
}
retry_runtime::register!(GoAway);

in_both_forms! {
    maybe_async! {
        #[retry(backoff = "fixed", base_delay = "1s", max_delay = "2s")]
        fn call(flaky: &Flaky, hint: Duration) -> anyhow::Result<u32> { busy(flaky, hint) }
    }

    #[test]
    fn a_hint_is_a_floor_above_the_cap_spread_by_a_tenth() {
        let time = VirtualTime::new();
        for _ in 0..200 {
            finish_on!(time, call(&Flaky::failing(1), secs(60))).unwrap();
        }
        let waits = time.waits();
        let (least, most) = (*waits.iter().min().unwrap(), *waits.iter().max().unwrap());
        assert!(secs(60) <= least && least < millis(60_300) && millis(65_700) < most && most <= secs(66), "{least:?} to {most:?}");
    }

    #[test]
    fn a_long_hint_is_spread_by_ten_seconds_at_most() {
        maybe_async! {
            #[retry(max_retry_after = "1h")]
            fn hourly(flaky: &Flaky) -> anyhow::Result<u32> { busy(flaky, secs(3000)) }
        }
        let time = VirtualTime::new();
        for _ in 0..200 {
            finish_on!(time, hourly(&Flaky::failing(1))).unwrap();
        }
        let most = time.waits().into_iter().max().unwrap();
        assert!(secs(3009) < most && most <= secs(3010), "{most:?}");
    }

    #[test]
    fn a_short_hint_neither_shortens_the_wait_nor_adds_an_attempt() {
        let time = VirtualTime::new();
        assert!(finish_on!(time, call(&Flaky::down(), millis(5))).is_err());
        assert_eq!(time.waits(), [secs(1); 2]);
    }

    #[test]
    fn a_hint_past_max_retry_after_ends_the_call_at_once() {
        maybe_async! {
            #[retry(max_retry_after = Duration::MAX)]
            fn patient(flaky: &Flaky, hint: Duration) -> anyhow::Result<u32> { busy(flaky, hint) }
        }
        for hint in [millis(60_001), Duration::MAX] {
            let time = VirtualTime::new();
            assert_eq!(finish_on!(time, call(&Flaky::failing(1), hint)).unwrap_err().to_string(), "busy");
            assert!(time.waits().is_empty());
            assert_eq!(finish!(patient(&Flaky::failing(1), hint)).unwrap(), 2);
        }
    }

    #[test]
    fn a_hint_is_obeyed_exactly_when_it_fits_the_time_limit() {
        maybe_async! {
            #[retry(max_attempts = 2, max_elapsed = "10s")]
            fn limited(flaky: &Flaky, hint: Duration) -> anyhow::Result<u32> { busy(flaky, hint) }
        }
        let time = VirtualTime::new();
        assert!(finish_on!(time, limited(&Flaky::failing(1), millis(10_001))).is_err());
        assert!(finish_on!(time, limited(&Flaky::failing(1), secs(10))).is_ok());
        assert_eq!(time.waits(), [secs(10)]);
    }

    #[test]
    fn a_hint_is_obeyed_whichever_filter_chose_the_retry() {
        maybe_async! { #[retry(when = |_| true)] fn by_predicate(flaky: &Flaky) -> anyhow::Result<u32> { busy(flaky, secs(30)) } }
        maybe_async! { #[retry(on = anyhow::Error)] fn by_type(flaky: &Flaky) -> anyhow::Result<u32> { busy(flaky, secs(30)) } }
        let time = VirtualTime::new();
        finish_on!(time, by_predicate(&Flaky::failing(1))).unwrap();
        finish_on!(time, by_type(&Flaky::failing(1))).unwrap();
        assert!(time.elapsed() >= secs(60));
    }

    #[test]
    fn a_request_not_to_retry_wins_over_the_filter() {
        maybe_async! { #[retry(when = |_| true)] fn refused(flaky: &Flaky) -> Result<u32, GoAway> { flaky.call_or(|| GoAway) } }
        let flaky = Flaky::failing(1);
        assert_eq!((finish!(refused(&flaky)).is_err(), flaky.calls()), (true, 1));
    }
}
