//! Nesting does not cross from one task or thread to another.

use std::sync::Arc;

use tokio::runtime::Builder;
use tokio::task::{spawn, spawn_blocking, spawn_local};

use super::writes::attempts_of_a_write;
use super::*;

#[test]
fn what_a_body_spawns_is_not_nested_in_it() {
    on_tokio(async {
        let (service, mut attempts) = (Arc::new(Flaky::down()), 0);
        let outcome: io::Result<()> = retrying!(on = NotApplied, {
            attempts += 1;
            let [first, second, third] = [(); 3].map(|()| Arc::clone(&service));
            spawn(async move { fetch(&first).await }).await?.unwrap_err();
            spawn_local(async move { fetch(&second).await }).await?.unwrap_err();
            spawn_blocking(move || read(&third)).await?.unwrap_err();
            refused()
        });
        assert_eq!((outcome.is_err(), attempts, service.calls()), (true, 3, 27));
    });
}

/// Runs tasks on this thread, each with two layers around a service that is down, and gives the
/// number of requests that each sent.
fn run_tasks(count: usize) -> Vec<u32> {
    let runtime = Builder::new_current_thread().build().unwrap();
    let task = async || {
        let service = Flaky::down();
        retrying!(backoff = "none", fetch(&service).await).unwrap_err();
        assert_eq!(attempts_of_a_write(|| ()), 3);
        assert_eq!(attempts_of_a_write(|| drop(read(&Flaky::down()))), 1);
        service.calls()
    };
    let tasks: Vec<_> = (0..count).map(|_| runtime.spawn(task())).collect();
    tasks.into_iter().map(|task| runtime.block_on(task).unwrap()).collect()
}

#[test]
fn the_tasks_of_a_runtime_inside_a_sync_call_are_not_nested_in_it() {
    assert_eq!(attempts_of_a_write(|| assert_eq!(run_tasks(400), [5; 400])), 3);
}

#[test]
fn a_runtimes_tasks_are_not_held_back_by_the_sync_call_around_it() {
    let outcome = retrying!(backoff = "none", {
        assert_eq!(run_tasks(2), [5; 2]);
        block_on(fetch(&Flaky::down()))
    });
    outcome.unwrap_err();
}

#[tokio::test]
async fn no_number_of_other_tasks_crowds_out_a_nested_write() {
    let after_tasks = |count| {
        attempts_of_a_write(|| {
            run_tasks(count);
            read(&Flaky::down()).unwrap_err();
        })
    };
    assert_eq!(spawn_blocking(move || [0, 5, 100].map(after_tasks)).await.unwrap(), [1; 3]);
    let without_a_write = || attempts_of_a_write(|| drop(run_tasks(5)));
    assert_eq!(spawn_blocking(without_a_write).await.unwrap(), 3);
}

#[test]
fn a_call_takes_what_it_knows_from_thread_to_thread() {
    use futures::FutureExt;

    let service = Flaky::down();
    let mut call = Box::pin(async { retrying!(backoff = "none", fetch(&service).await) });
    let mut poll_on_a_new_thread =
        || std::thread::scope(|scope| scope.spawn(|| (&mut call).now_or_never()).join().unwrap());
    assert!((0..20).any(|_| poll_on_a_new_thread().is_some()));
    assert_eq!(service.calls(), 5);
}
