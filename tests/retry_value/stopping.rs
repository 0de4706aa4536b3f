use std::error::Error;
use std::sync::mpsc::channel;

use retry_runtime::{Budget, StopReason};
use tokio::time::{Instant, sleep};

use super::*;

const HOURLY: Policy = every(secs(3600)).unlimited_attempts();

#[tokio::test(start_paused = true)]
async fn it_ends_every_async_wait_at_once() {
    #[retry(with = retry, on_give_up = |_, at| assert_eq!(at.stop_reason(), Some(StopReason::Stopped)))]
    async fn own_timer(retry: &Retry) -> io::Result<u32> {
        Flaky::down().call()
    }
    #[retry(with = retry, sleep = sleep)]
    async fn users_timer(retry: &Retry) -> io::Result<u32> {
        Flaky::down().call()
    }
    let (budget, start) = (Budget::new(2000, 0.0).refill_every(Duration::MAX), Instant::now());
    let retry = Retry::new(HOURLY).budget(budget.clone());
    let calls = futures::future::join_all((0..1000).map(|_| own_timer(&retry)));
    let (outcomes, last, ()) = tokio::join!(calls, users_timer(&retry), async {
        sleep(secs(1)).await;
        retry.clone().stop();
    });
    assert!(
        outcomes.into_iter().chain([last]).all(|it| ending(it) == Some(RetryError::stopped(true)))
    );
    assert_eq!((start.elapsed(), budget.available()), (secs(1), 2000));
}

#[test]
fn it_ends_a_sync_wait_and_the_error_shows_the_last_failure() {
    let (retry, (waiting, is_waiting)) = (Retry::new(HOURLY), channel());
    let error = std::thread::scope(|scope| {
        let call = scope.spawn(|| {
            retrying!(
                with = retry,
                on_retry = |_, _| waiting.send(()).unwrap(),
                Flaky::down().call()
            )
        });
        is_waiting.recv().unwrap();
        std::thread::sleep(millis(20));
        retry.stop();
        ending(call.join().unwrap()).unwrap()
    });
    assert_eq!(error, RetryError::stopped(true));
    assert_eq!(error.source().unwrap().to_string(), "connection reset");
}

in_both_forms! {
    maybe_async! {
        #[retry(with = retry, on_give_up = |_, at| *reason = at.stop_reason())]
        fn stopped_in_its_attempt(retry: &Retry, flaky: &Flaky, reason: &mut Option<StopReason>) -> io::Result<u32> {
            retry.stop();
            flaky.call()
        }
    }

    #[test]
    fn a_running_attempt_finishes_and_its_own_error_is_returned_without_alarm() {
        let (retry, down, mut reason) = (Retry::new(HOURLY), Flaky::down(), None);
        let (outcome, logs) = Logs::capture(|| finish!(stopped_in_its_attempt(&retry, &down, &mut reason)));
        assert_eq!(outcome.unwrap_err().kind(), io::ErrorKind::ConnectionReset);
        assert_eq!((down.calls(), reason), (1, Some(StopReason::Stopped)));
        assert_eq!((logs.0.len(), logs.matching("DEBUG").len()), (1, 1));
        assert_eq!(finish!(stopped_in_its_attempt(&retry, &Flaky::failing(0), &mut reason)).unwrap(), 1);
    }

    #[test]
    fn an_enclosing_call_does_not_retry_a_stopped_one() {
        maybe_async! {
            #[retry(with = retry, on_retry = |_, _| retry.stop())]
            fn inner(retry: &Retry, flaky: &Flaky) -> io::Result<u32> { flaky.call() }
        }
        maybe_async! { #[retry] fn outer(retry: &Retry, flaky: &Flaky) -> io::Result<u32> { settle!(inner(retry, flaky)) } }
        let down = Flaky::down();
        assert_eq!(ending(finish!(outer(&Retry::new(HOURLY), &down))), Some(RetryError::stopped(true)));
        assert_eq!(down.calls(), 1);
    }
}
