//! Calls that run side by side in one task.

use tokio::task::yield_now;

use super::*;

#[tokio::test]
async fn a_write_is_not_stopped_by_the_branch_beside_it() {
    #[retry(on = NotApplied, backoff = "none", max_attempts = 9)]
    async fn write(service: &Flaky) -> io::Result<u32> {
        yield_now().await;
        service.call_or(|| ErrorKind::ConnectionRefused.into())
    }
    let (down, service) = (Flaky::down(), Flaky::failing(8));
    let both = async || tokio::join!(fetch(&down), write(&service)).1;
    assert_eq!(retrying!(max_attempts = 1, both().await).unwrap(), 9);
}

#[tokio::test]
async fn what_a_call_has_heard_lasts_through_its_later_polls() {
    let (service, mut attempts) = (Flaky::down(), 0);
    let outcome: io::Result<()> = retrying!(on = NotApplied, {
        attempts += 1;
        fetch(&service).await.unwrap_err();
        yield_now().await;
        fetch(&Flaky::failing(0)).await?;
        yield_now().await;
        refused()
    });
    assert_eq!((outcome.is_err(), attempts), (true, 1));
}
