//! A result that is only not ready comes from a healthy service.

use super::{
    BreakerState, Budget, CircuitBreaker, Flaky, VirtualTime, in_both_forms, io, retry, secs,
};

in_both_forms! {
    #[test]
    fn it_spends_no_budget_though_its_errors_do() {
        maybe_async! {
            #[retry(budget = budget, max_attempts = 50, backoff = "none", until = |call| *call == 20)]
            fn poll(budget: &Budget, flaky: &Flaky) -> io::Result<u32> { flaky.call() }
        }
        for (tokens, failures, left) in [(0, 0, 0), (5, 0, 5), (5, 2, 3)] {
            let budget = Budget::new(tokens, 0.0);
            assert_eq!(finish!(poll(&budget, &Flaky::failing(failures))).unwrap(), 20);
            assert_eq!(budget.available(), left);
        }
    }

    #[test]
    fn a_probe_that_is_not_ready_closes_the_breaker_and_goes_on() {
        maybe_async! {
            #[retry(keep = seen, breaker = breaker, until = |call| *call == 3)]
            fn poll(breaker: &CircuitBreaker, flaky: &Flaky, seen: &mut Vec<BreakerState>) -> io::Result<u32> {
                seen.push(breaker.state());
                flaky.call()
            }
        }
        let (time, breaker, mut seen) = (VirtualTime::new(), CircuitBreaker::consecutive(1, secs(30)), vec![]);
        assert!(finish_on!(time, poll(&breaker, &Flaky::down(), &mut vec![])).is_err());
        time.advance(secs(30));
        assert_eq!(finish_on!(time, poll(&breaker, &Flaky::failing(0), &mut seen)).unwrap(), 3);
        assert_eq!(seen, [BreakerState::HalfOpen, BreakerState::Closed, BreakerState::Closed]);
    }
}
