//! A nested call begins no wait that an enclosing timeout would cut short.

use std::time::Duration;

use retry_runtime::RetryError;
use tokio::time::{Instant, sleep};

use super::*;

type Reasons = RefCell<Vec<StopReason>>;

/// Tries at 0, 2 and 4 s.
#[retry(
    backoff = "fixed",
    base_delay = "2s",
    independent = independent,
    on_give_up = |_, attempt| reasons.borrow_mut().extend(attempt.stop_reason())
)]
async fn patient(service: &Flaky, independent: bool, reasons: &Reasons) -> anyhow::Result<u32> {
    Ok(service.call()?)
}

#[retry(attempt = attempt, independent = independent)]
async fn time_left(independent: bool) -> io::Result<Option<Duration>> {
    Ok(attempt.time_left())
}

#[retry(max_attempts = 1, attempt_timeout = limit)]
async fn within<T>(limit: Duration, work: &impl AsyncFn() -> T) -> Result<T, RetryError> {
    Ok(work().await)
}

#[tokio::test(start_paused = true)]
async fn the_real_error_comes_back_at_once() {
    let (service, reasons, start) = (Flaky::down(), Reasons::default(), Instant::now());
    let call = async || patient(&service, false, &reasons).await;
    let errors = [
        retrying!(max_attempts = 1, attempt_timeout = "3s", call().await),
        retrying!(max_attempts = 1, total_timeout = "3s", call().await),
        // A wait that ends with the timeout leaves no time for an attempt.
        retrying!(max_attempts = 1, total_timeout = "4s", call().await),
    ];
    assert!(errors.into_iter().all(|error| error.unwrap_err().is::<io::Error>()));
    assert_eq!((service.calls(), start.elapsed()), (6, secs(6)));
    assert_eq!(reasons.take(), [StopReason::EnclosingTimeout; 3]);
}

#[tokio::test(start_paused = true)]
async fn an_independent_call_sleeps_on() {
    let call = async || patient(&Flaky::down(), true, &Reasons::default()).await;
    assert!(matches!(within(secs(3), &call).await, Err(RetryError::TimedOut { .. })));
    assert_eq!(within(secs(3), &async || time_left(true).await.unwrap()).await, Ok(None));
}

#[tokio::test(start_paused = true)]
async fn max_elapsed_does_not_flow() {
    let (service, reasons) = (Flaky::failing(2), Reasons::default());
    let outcome = retrying!(max_elapsed = "1s", patient(&service, false, &reasons).await);
    assert_eq!(outcome.unwrap(), 3);
    assert_eq!(retrying!(max_elapsed = "1s", time_left(false).await).unwrap(), None);
}

#[tokio::test(start_paused = true)]
async fn time_left_is_the_nearest_limit_through_any_layers() {
    for (outer, inner, left) in [(5, 9, 4), (9, 5, 5)] {
        let plain = async || retrying!(time_left(false).await).unwrap();
        let later = async || {
            sleep(secs(1)).await;
            within(secs(inner), &plain).await.unwrap()
        };
        assert_eq!(within(secs(outer), &later).await, Ok(Some(secs(left))));
    }
}

#[tokio::test(start_paused = true)]
async fn a_limit_reaches_no_sibling_no_spawned_task_and_no_later_call() {
    let spawn = async || tokio::spawn(time_left(false)).await.unwrap().unwrap();
    let (spawned, sibling) = tokio::join!(biased; within(secs(1), &spawn), time_left(false));
    assert_eq!((spawned, sibling.unwrap()), (Ok(None), None));
    assert_eq!(time_left(false).await.unwrap(), None);
}

#[tokio::test(start_paused = true)]
async fn stopping_for_an_enclosing_timeout_is_not_running_out() {
    let (service, reasons) = (Flaky::down(), Reasons::default());
    let call = async || patient(&service, false, &reasons).await;
    retrying!(backoff = "none", attempt_timeout = "3s", call().await).unwrap_err();
    assert_eq!(service.calls(), 6);
}

#[tokio::test(start_paused = true)]
async fn running_out_of_its_own_time_or_waits_holds_a_function_back() {
    #[retry(backoff = "fixed", base_delay = "1s", max_elapsed = "2500ms")]
    async fn elapses(service: &Flaky) -> io::Result<u32> {
        service.call()
    }
    #[retry(backoff = [secs(1), secs(2)])]
    async fn ends(service: &Flaky) -> io::Result<u32> {
        service.call()
    }
    #[retry(backoff = "none", max_attempts = 9, attempt_timeout = "1s", total_timeout = "2500ms")]
    async fn hangs(service: &Flaky) -> Result<(), RetryError> {
        service.call().unwrap_err();
        std::future::pending().await
    }
    let services = [Flaky::down(), Flaky::down(), Flaky::down()];
    retrying!(elapses(&services[0]).await).unwrap_err();
    retrying!(ends(&services[1]).await).unwrap_err();
    retrying!(hangs(&services[2]).await).unwrap_err();
    assert_eq!(services.map(|service| service.calls()), [5, 5, 5]);
}

#[tokio::test(start_paused = true)]
async fn a_nested_timeout_leaves_the_outcome_unknown() {
    let mut attempts = 0;
    let outcome: io::Result<()> = retrying!(on = NotApplied, {
        attempts += 1;
        within(secs(1), &std::future::pending::<()>).await.unwrap_err();
        refused()
    });
    assert_eq!((outcome.is_err(), attempts), (true, 1));
}

#[test]
fn a_sync_call_does_not_block_past_an_enclosing_timeout() {
    #[retry(backoff = "fixed", base_delay = "20s")]
    fn blocking(service: &Flaky) -> io::Result<u32> {
        service.call()
    }
    let call = async || {
        let service = Flaky::down();
        within(secs(10), &async || blocking(&service)).await.unwrap().unwrap_err();
        service.calls()
    };
    assert_eq!((block_on(call()), on_tokio(async move { call().await })), (1, 1));
}
