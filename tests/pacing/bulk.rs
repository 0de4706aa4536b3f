//! Workers that each take the next job, against servers that a steady limit does not describe.

use std::cell::{Cell, RefCell};

use retry_runtime::{Budget, CircuitBreaker, Policy, Retry};
use retry_tests::rate_limit::{Counting, Limit, Limiter};

use super::*;

/// Gives the answer to a request that arrives so long after the start.
type Server<'a> = &'a dyn Fn(Duration) -> Result<(), Failure>;

#[retry(with = retry, on = TransientError)]
async fn job(retry: &Retry, server: Server<'_>, start: Instant) -> Result<(), Failure> {
    let answer = server(start.elapsed());
    sleep(millis(100)).await;
    answer
}

fn paced(policy: Policy) -> Retry {
    retry_runtime::seed_jitter(0);
    Retry::new(policy.max_attempts(5)).pacer(Pacer::new())
}

/// Gives the errors of the jobs that failed, and the time taken.
async fn run(
    retry: &Retry,
    server: Server<'_>,
    jobs: u32,
    workers: u32,
) -> (Vec<Failure>, Duration) {
    let (start, left, errors) = (Instant::now(), Cell::new(jobs), RefCell::new(Vec::new()));
    let work = async |_| {
        while let Some(rest) = left.get().checked_sub(1) {
            left.set(rest);
            let result = job(retry, server, start).await;
            errors.borrow_mut().extend(result.err());
        }
    };
    join_all((0..workers).map(work)).await;
    (errors.take(), start.elapsed())
}

fn limited(calls: u32, period: Duration) -> impl Fn(Duration) -> Result<(), Failure> {
    let limit = Limit { counting: Counting::SlidingWindow, calls, period };
    let limiter = RefCell::new(Limiter::new(limit));
    move |now| limiter.borrow_mut().admit(now).map_err(|_| Failure::Throttled(None))
}

#[tokio::test(start_paused = true)]
async fn a_budget_and_a_breaker_fail_no_job_that_is_only_throttled() {
    let budget = Budget::standard();
    let breaker = CircuitBreaker::consecutive(5, secs(30));
    let retry = paced(Policy::new()).budget(budget.clone()).breaker(breaker);
    assert_eq!(run(&retry, &limited(25, secs(1)), 500, 500).await.0, []);
    assert_eq!(budget.available(), 10);
}

#[tokio::test(start_paused = true)]
async fn a_retry_that_no_pacer_holds_back_takes_a_token() {
    let unavailable = || Failure::Unavailable(millis(1));
    let cases: [(_, &dyn Fn() -> Failure); 2] =
        [(paced(Policy::new()), &unavailable), (Retry::default(), &|| Failure::Throttled(None))];
    for (retry, failure) in cases {
        let budget = Budget::new(1, 0.0);
        run(&retry.budget(budget.clone()), &|_| Err(failure()), 1, 1).await;
        assert_eq!(budget.available(), 0);
    }
}

#[tokio::test(start_paused = true)]
async fn a_limit_of_thousands_a_second_is_reached() {
    let (errors, time) = run(&paced(Policy::new()), &limited(2000, secs(1)), 60_000, 3000).await;
    assert!(errors.is_empty() && time < secs(40), "{} errors in {time:?}", errors.len());
}

#[tokio::test(start_paused = true)]
async fn a_hint_that_is_always_the_whole_window_is_seldom_incurred() {
    let limiter = limited(100, secs(10));
    let server = |now| limiter(now).map_err(|_| Failure::Throttled(Some(secs(10))));
    let (errors, time) = run(&paced(Policy::new()), &server, 3000, 200).await;
    assert!(errors.is_empty() && time < secs(360), "{} errors in {time:?}", errors.len());
}

#[tokio::test(start_paused = true)]
async fn a_server_that_refuses_everything_ends_the_job_in_minutes_and_is_found_when_it_returns() {
    for hint in [None, Some(secs(1)), Some(secs(30))] {
        let retry = paced(Policy::new());
        let (errors, time) = run(&retry, &|_| Err(Failure::Throttled(hint)), 1000, 100).await;
        assert!(errors.len() == 1000 && (secs(300)..secs(400)).contains(&time), "{time:?}");
        assert!(errors.contains(&RetryError::hint_too_long(false).into()));

        sleep(secs(30)).await;
        let (errors, time) = run(&retry, &|_| Ok(()), 1000, 100).await;
        assert!(errors.is_empty() && time < secs(120), "{} errors in {time:?}", errors.len());
    }
}

#[tokio::test(start_paused = true)]
async fn a_long_max_retry_after_waits_out_a_long_refusal() {
    let retry = paced(Policy::new().max_retry_after(secs(3600)));
    let server = |now| if now < secs(900) { Err(Failure::Throttled(None)) } else { Ok(()) };
    let (errors, time) = run(&retry, &server, 1000, 100).await;
    assert!(errors.is_empty() && time < secs(1020), "{} errors in {time:?}", errors.len());
}
