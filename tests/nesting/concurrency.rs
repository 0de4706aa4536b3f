//! Calls that run side by side in one task.

use futures::future::join_all;
use tokio::task::yield_now;

use super::*;

#[retry(backoff = "none")]
async fn two_layers(service: &Flaky) -> io::Result<u32> {
    fetch(service).await
}

#[test]
fn joined_calls_do_not_hold_each_other_back() {
    let services: Vec<_> = (0..20).map(|_| Flaky::down()).collect();
    block_on(join_all(services.iter().enumerate().map(async |(delay, service)| {
        for _ in 0..delay {
            yield_now().await;
        }
        two_layers(service).await
    })));
    assert_eq!(services.iter().map(Flaky::calls).collect::<Vec<_>>(), [5; 20]);
}

#[tokio::test]
async fn each_branch_of_a_join_is_nested_in_the_call_around_it() {
    let services = [Flaky::down(), Flaky::down()];
    let both = async || {
        let (left, right) = tokio::join!(two_layers(&services[0]), two_layers(&services[1]));
        left.and(right)
    };
    retrying!(backoff = "none", both().await).unwrap_err();
    assert_eq!(services.map(|service| service.calls()), [7, 7]);
}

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

#[tokio::test(start_paused = true)]
async fn the_winner_of_a_select_is_nested_in_the_call_around_it() {
    let service = Flaky::down();
    let race = async || {
        tokio::select! {
            outcome = two_layers(&service) => outcome,
            () = tokio::time::sleep(secs(1)) => Ok(0),
        }
    };
    retrying!(backoff = "none", race().await).unwrap_err();
    assert_eq!(service.calls(), 7);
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
