//! Sync callers, on the real clock.

use std::thread;

use retry_runtime::Retry;

use super::*;

#[retry(with = retry)]
fn blocking_turn(retry: &Retry) -> Result<Instant, Failure> {
    Ok(Instant::now())
}

#[test]
fn threads_and_tasks_take_turns_in_one_queue() {
    let pacer = Pacer::at_most(50, secs(1));
    let (retry, start) = (Retry::default().pacer(pacer.clone()), Instant::now());
    let mut times: Vec<_> = thread::scope(|scope| {
        let threads = [(); 5].map(|()| scope.spawn(|| blocking_turn(&retry)));
        let tasks = futures::executor::block_on(join_all((0..5).map(|_| turn(&pacer))));
        let threads = threads.map(|thread| thread.join().unwrap());
        threads.into_iter().chain(tasks).map(|time| time.unwrap() - start).collect()
    });
    times.sort();
    assert!((0..).zip(&times).all(|(turn, time)| *time >= millis(20 * turn)), "{times:?}");
}

#[test]
fn stop_ends_a_threads_wait() {
    let pacer = Pacer::at_most(1, secs(3600));
    let retry = Retry::default().pacer(pacer.clone());
    assert!(blocking_turn(&retry).is_ok());
    thread::scope(|scope| {
        let waiting = scope.spawn(|| blocking_turn(&retry));
        while pacer.waiting() == 0 {
            thread::yield_now();
        }
        retry.stop();
        assert_eq!(waiting.join().unwrap(), Err(RetryError::stopped(false).into()));
    });
    assert_eq!(pacer.waiting(), 0);
}

/// The task at the front cannot run while the sync call blocks its thread.
#[tokio::test(start_paused = true)]
async fn a_sync_call_does_not_wait_for_ever_behind_a_task_on_its_own_thread() {
    let pacer = Pacer::at_most(100, secs(1));
    turns(&pacer, 1).await;
    let task = queued(turn(&pacer));
    assert!(blocking_turn(&Retry::default().pacer(pacer.clone())).is_ok());
    assert!(task.await.is_ok());
}
