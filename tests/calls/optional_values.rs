//! An `Option` as an option's value, as settings from a file have.

use std::sync::Arc;

use retry_runtime::{BreakerState, Budget, Bulkhead, CircuitBreaker, Hedge};

use super::{
    Backoff, Duration, Flaky, Policy, VirtualTime, in_both_forms, io, millis, retry, secs,
};

#[derive(Default)]
struct Settings {
    base_delay: Option<Duration>,
    max_delay: Option<Duration>,
    max_elapsed: Option<Duration>,
    reset_after: Option<Duration>,
    breaker: Option<CircuitBreaker>,
    budget: Option<Arc<Budget>>,
    bulkhead: Option<&'static Bulkhead>,
}

struct Seconds(u64);

impl From<Seconds> for Duration {
    fn from(seconds: Seconds) -> Self {
        secs(seconds.0)
    }
}

in_both_forms! {
    maybe_async! {
        #[retry(
            backoff = "exponential",
            base_delay = settings.base_delay,
            max_delay = settings.max_delay,
            max_elapsed = settings.max_elapsed,
            reset_after = settings.reset_after,
            breaker = settings.breaker,
            budget = settings.budget,
            bulkhead = settings.bulkhead,
        )]
        fn call(settings: &Settings, body: &dyn Fn() -> io::Result<u32>) -> io::Result<u32> { body() }
    }

    /// The waits of a call whose third attempt takes two seconds, and which never succeeds.
    fn waits(settings: &Settings) -> Vec<Duration> {
        let (time, flaky) = (VirtualTime::new(), Flaky::failing(99));
        let body = || {
            time.advance(secs(if flaky.calls() == 2 { 2 } else { 0 }));
            flaky.call()
        };
        assert!(finish_on!(time, call(settings, &body)).is_err());
        time.waits()
    }

    #[test]
    fn none_leaves_each_default() {
        assert_eq!(waits(&Settings::default()), [millis(100), millis(200)]);
    }

    #[test]
    fn some_sets_a_duration() {
        let unset = Settings::default;
        assert_eq!(waits(&Settings { base_delay: Some(secs(1)), ..unset() }), [secs(1), secs(2)]);
        assert_eq!(waits(&Settings { max_delay: Some(millis(150)), ..unset() }), [millis(100), millis(150)]);
        assert_eq!(waits(&Settings { max_elapsed: Some(secs(4)), ..unset() }).len(), 4);
        assert_eq!(waits(&Settings { reset_after: Some(secs(2)), ..unset() }), [100, 200, 100, 200].map(millis));
    }

    #[test]
    fn a_reset_after_of_zero_is_unset() {
        assert_eq!(waits(&Settings { reset_after: Some(secs(0)), ..Settings::default() }).len(), 2);
    }

    #[test]
    fn some_sets_a_guard() {
        static BULKHEAD: Bulkhead = Bulkhead::new(1);
        let settings = Settings {
            breaker: Some(CircuitBreaker::consecutive(1, secs(60))),
            budget: Some(Arc::new(Budget::new(1, 0.0))),
            bulkhead: Some(&BULKHEAD),
            ..Settings::default()
        };
        let (time, flaky) = (VirtualTime::new(), Flaky::down());
        let body = || {
            assert_eq!(BULKHEAD.in_use(), 1);
            flaky.call()
        };
        assert!(finish_on!(time, call(&settings, &body)).is_err());
        assert_eq!((flaky.calls(), time.run(|| settings.breaker.unwrap().state())), (2, BreakerState::Open));
    }

    #[test]
    fn none_leaves_what_a_policy_says() {
        const POLICY: Policy = Policy::new().backoff(Backoff::Fixed).base_delay(secs(2)).max_elapsed(secs(9));
        maybe_async! {
            #[retry(policy = POLICY, base_delay = None, max_elapsed = limit, max_retry_after = limit)]
            fn call(limit: Option<Duration>) -> Option<()> { None }
        }
        for (limit, count) in [(None, 4), (Some(secs(3)), 1)] {
            let time = VirtualTime::new();
            finish_on!(time, call(limit));
            assert_eq!(time.waits(), vec![secs(2); count]);
        }
    }

    #[test]
    fn an_endless_iterator_gets_the_default_attempts_where_its_limit_is_none() {
        maybe_async! {
            #[retry(backoff = std::iter::repeat(secs(1)), max_elapsed = limit)]
            fn call(flaky: &Flaky, limit: Option<Duration>) -> io::Result<u32> { flaky.call() }
        }
        let flaky = Flaky::failing(9);
        assert!(finish!(call(&flaky, None)).is_err());
        assert_eq!(flaky.calls(), 3);
    }

    #[test]
    fn a_conversion_still_knows_what_to_give() {
        maybe_async! {
            #[retry(backoff = "linear", base_delay = first.into(), max_delay = cap.map(secs), max_elapsed = Seconds(9).into())]
            fn call(first: Seconds, cap: Option<u64>) -> Option<()> { None }
        }
        let time = VirtualTime::new();
        finish_on!(time, call(Seconds(2), Some(3)));
        assert_eq!(time.waits(), [2, 3, 3].map(secs));
    }

    #[test]
    fn a_guard_may_be_chosen_by_an_expression_beside_mut_self() {
        struct Client {
            budget: Option<Budget>,
            breakers: Vec<CircuitBreaker>,
            calls: u32,
        }
        impl Client {
            maybe_async! {
                #[retry(budget = self.budget.as_ref(), breaker = self.breakers.get(shard))]
                fn call(&mut self, shard: usize) -> Option<()> { self.calls += 1; None }
            }
        }
        let breakers = vec![CircuitBreaker::consecutive(1, secs(3600))];
        let (time, mut client) = (VirtualTime::new(), Client { budget: None, breakers, calls: 0 });
        for (shard, calls) in [(1, 3), (0, 6), (0, 6), (1, 9)] {
            assert_eq!((finish_on!(time, client.call(shard)), client.calls), (None, calls));
        }
    }
}

#[tokio::test]
async fn timeouts_and_a_hedge_may_be_unset() {
    #[retry(attempt_timeout = each, total_timeout = total, hedge = hedge, backoff = "none")]
    async fn call(
        hangs: &Flaky,
        each: Option<Duration>,
        total: Option<Duration>,
        hedge: Option<&Hedge>,
    ) -> io::Result<u32> {
        match hangs.call() {
            Ok(count) => Ok(count),
            Err(_) => std::future::pending().await,
        }
    }
    let hedge = Hedge::after(secs(3));
    for (hangs, each, total, hedge, outcome) in [
        (0, None, None, None, (Some(1), 0)),
        (1, Some(secs(1)), None, None, (Some(2), 1)),
        (1, None, Some(secs(2)), None, (None, 2)),
        (1, None, None, Some(&hedge), (Some(2), 3)),
    ] {
        let time = VirtualTime::new();
        let result = time.run_async(call(&Flaky::failing(hangs), each, total, hedge)).await;
        assert_eq!((result.ok(), time.elapsed().as_secs()), outcome);
    }
}
