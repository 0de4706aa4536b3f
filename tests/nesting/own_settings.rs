//! A nested call does what its own options say, whatever encloses it.

use futures::FutureExt;

use super::*;

#[test]
fn layers_multiply() {
    let service = Flaky::down();
    retrying!(backoff = "none", max_attempts = 4, read(&service)).unwrap_err();
    assert_eq!(service.calls(), 4 * 3);
}

#[test]
fn a_failover_target_gets_all_its_attempts_after_the_first_has_run_out() {
    #[retry(backoff = "none", max_attempts = 10)]
    fn get(store: &Flaky) -> io::Result<u32> {
        store.call()
    }
    let stores = [Flaky::down(), Flaky::failing(9)];
    let outcome = retrying!(backoff = "none", attempt = at, get(&stores[at.number() as usize - 1]));
    assert_eq!(outcome.unwrap(), 10);
}

#[tokio::test(start_paused = true)]
async fn one_waiters_timeout_does_not_fail_the_others_of_a_shared_future() {
    #[retry(backoff = "fixed", base_delay = "200ms")]
    async fn refresh(service: &Flaky) -> Result<u32, String> {
        service.call_or(|| "busy".into())
    }
    let service = Flaky::failing(1);
    let token = refresh(&service).shared();
    let hasty = async { retrying!(total_timeout = "100ms", token.clone().await) };
    let (hasty, patient) = futures::join!(hasty, token.clone());
    assert_eq!((hasty.is_err(), patient), (true, Ok(2)));
}

#[tokio::test(start_paused = true)]
async fn time_left_gives_only_the_calls_own_limits() {
    #[retry(attempt = attempt, max_elapsed = limit)]
    async fn time_left(limit: Option<std::time::Duration>) -> Option<Option<std::time::Duration>> {
        Some(attempt.time_left())
    }
    assert_eq!(retrying!(total_timeout = "1s", time_left(None).await), Some(None));
    assert_eq!(
        retrying!(total_timeout = "1s", time_left(Some(secs(9))).await),
        Some(Some(secs(9)))
    );
}
