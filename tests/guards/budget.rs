use super::{Budget, Duration, Flaky, VirtualTime, begin, in_both_forms, io, millis, retry, secs};

in_both_forms! {
    maybe_async! {
        #[retry(max_attempts = 5, budget = budget)]
        fn call(budget: &Budget, flaky: &Flaky) -> io::Result<u32> { flaky.call() }
    }

    #[test]
    fn a_hundred_failing_calls_on_ten_tokens_run_110_bodies() {
        let (budget, down) = (Budget::new(10, 0.1).refill_every(Duration::MAX), Flaky::down());
        std::thread::scope(|scope| {
            for _ in 0..10 {
                scope.spawn(|| {
                    for _ in 0..10 {
                        assert_eq!(finish!(call(&budget, &down)).unwrap_err().kind(), io::ErrorKind::ConnectionReset);
                    }
                });
            }
        });
        assert_eq!((down.calls(), budget.available()), (110, 0));
    }

    #[test]
    fn budgets_bound_the_retries_of_nested_layers() {
        maybe_async! { #[retry(budget = budgets[0])] fn inner(budgets: &[Budget; 3], flaky: &Flaky) -> io::Result<u32> { flaky.call() } }
        maybe_async! { #[retry(budget = budgets[1])] fn middle(budgets: &[Budget; 3], flaky: &Flaky) -> io::Result<u32> { settle!(inner(budgets, flaky)) } }
        maybe_async! { #[retry(budget = budgets[2])] fn outer(budgets: &[Budget; 3], flaky: &Flaky) -> io::Result<u32> { settle!(middle(budgets, flaky)) } }
        let requests = |tokens| {
            let (budgets, down) = ([(); 3].map(|()| Budget::new(tokens, 0.1).refill_every(Duration::MAX)), Flaky::down());
            assert!((0..1000).all(|_| finish!(outer(&budgets, &down)).is_err()));
            down.calls()
        };
        assert_eq!((requests(u32::MAX), requests(10)), (27_000, 1030));
    }

    #[test]
    fn successes_refill_it_by_the_exact_ratio() {
        let cases = [(0.6, 5, 3), (0.6, 4, 2), (0.1, 10, 1), (0.1, 9, 0), (1.0 / 3.0, 3, 1), (2.5, 1, 2), (1.0, 99, 4)];
        let nonsense = [(f64::NAN, 99, 0), (-1.0, 99, 0), (f64::INFINITY, 1, 4)];
        for (ratio, successes, tokens) in cases.into_iter().chain(nonsense) {
            let budget = Budget::new(4, ratio).refill_every(Duration::MAX);
            assert!(finish!(call(&budget, &Flaky::down())).is_err());
            assert!((0..successes).all(|_| finish!(call(&budget, &Flaky::failing(0))).is_ok()));
            assert_eq!(budget.available(), tokens, "{successes} successes at {ratio}");
        }
    }

    maybe_async! {
        #[retry(max_attempts = 100, backoff = "none", budget = budget)]
        fn eager(budget: &Budget, flaky: &Flaky) -> io::Result<u32> { flaky.call() }
    }

    #[test]
    fn a_rare_job_that_always_needs_a_retry_is_never_locked_out() {
        let (time, budget) = (VirtualTime::new(), Budget::default());
        for _ in 0..100 {
            time.advance(secs(3600));
            assert_eq!(finish_on!(time, call(&budget, &Flaky::failing(1))).unwrap(), 2);
        }
    }

    #[test]
    fn time_adds_one_token_a_period_up_to_the_capacity() {
        let (time, budget) = (VirtualTime::new(), Budget::new(3, 0.0));
        let retries_after = |pause| {
            let down = Flaky::down();
            time.advance(pause);
            assert!(finish_on!(time, eager(&budget, &down)).is_err());
            down.calls() - 1
        };
        let pauses = [secs(0), secs(9), secs(1), secs(25), secs(5), secs(86_409), secs(9), secs(1)];
        assert_eq!(pauses.map(retries_after), [3, 0, 1, 2, 1, 3, 0, 1]);
        time.advance(secs(20));
        assert_eq!(time.run(|| budget.available()), 2);
    }

    #[test]
    fn a_busy_outage_gets_only_the_trickle() {
        for (period, retries) in [(secs(10), 16), (secs(1), 70), (Duration::MAX, 10)] {
            let (time, down) = (VirtualTime::new(), Flaky::down());
            let budget = Budget::default().refill_every(period);
            for _ in 0..=6000 {
                assert!(finish_on!(time, eager(&budget, &down)).is_err());
                time.advance(millis(10));
            }
            assert_eq!(down.calls() - 6001, retries, "{period:?}");
        }
    }

    #[test]
    fn a_bare_budget_is_a_standard_one_for_that_function_alone() {
        maybe_async! { #[retry(budget, backoff = "none")] fn first(flaky: &Flaky) -> io::Result<u32> { flaky.call() } }
        maybe_async! { #[retry(budget, backoff = "none")] fn second(flaky: &Flaky) -> io::Result<u32> { flaky.call() } }
        let (time, down, also_down) = (VirtualTime::new(), Flaky::down(), Flaky::down());
        assert!((0..100).all(|_| finish_on!(time, first(&down)).is_err()));
        assert!((0..100).all(|_| finish_on!(time, second(&also_down)).is_err()));
        assert_eq!([down.calls(), also_down.calls()], [110; 2]);
        time.advance(secs(10));
        assert_eq!(finish_on!(time, first(&Flaky::failing(1))).unwrap(), 2);
    }

    #[test]
    fn a_period_of_zero_keeps_it_full() {
        let (time, budget) = (VirtualTime::new(), Budget::new(2, 0.0).refill_every(Duration::ZERO));
        assert!(finish_on!(time, eager(&budget, &Flaky::down())).is_err());
        time.advance(secs(86_400));
        assert_eq!(time.run(|| budget.available()), 2);
    }

    #[test]
    fn an_empty_budget_refuses_no_first_attempt_and_costs_no_wait() {
        let (time, empty) = (VirtualTime::new(), Budget::new(0, 1.0));
        assert_eq!(finish_on!(time, call(&empty, &Flaky::failing(0))).unwrap(), 1);
        assert!(finish_on!(time, call(&empty, &Flaky::failing(1))).is_err());
        assert!(time.waits().is_empty());
    }

    #[test]
    fn a_panicking_hook_returns_the_token() {
        maybe_async! {
            #[retry(budget = budget, on_retry = |_, _| assert_eq!(budget.available(), 9, "a bug"))]
            fn hooked(budget: &Budget) -> Option<()> { None }
        }
        let budget = Budget::new(3, 0.0);
        assert!(std::panic::catch_unwind(|| finish!(hooked(&budget))).is_err());
        assert_eq!(budget.available(), 3);
    }
}

#[tokio::test(start_paused = true)]
async fn a_retry_that_never_runs_returns_its_token() {
    #[retry(budget = budget, backoff = "fixed")]
    async fn call(budget: &Budget) -> Option<()> {
        None
    }
    let budget = Budget::new(3, 0.0);
    let waiting = begin(call(&budget));
    assert_eq!(budget.available(), 2);
    drop(waiting);
    assert_eq!(budget.available(), 3);
}
