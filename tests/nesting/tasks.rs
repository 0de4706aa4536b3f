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

#[test]
fn a_write_that_runs_other_tasks_on_its_thread_errs_towards_not_retrying() {
    let run_task = |failures| {
        let runtime = Builder::new_current_thread().build().unwrap();
        let task = runtime.spawn(async move { fetch(&Flaky::failing(failures)).await.is_ok() });
        runtime.block_on(task).unwrap()
    };
    assert_eq!(attempts_of_a_write(|| assert!(run_task(2))), 3);
    assert_eq!(attempts_of_a_write(|| assert!(!run_task(3))), 1);
}

#[test]
fn a_call_takes_what_it_knows_from_thread_to_thread() {
    use futures::FutureExt;

    let service = Flaky::down();
    let mut call = Box::pin(async {
        retrying!(on = NotApplied, backoff = "none", {
            fetch(&service).await.unwrap_err();
            tokio::task::yield_now().await;
            refused::<()>()
        })
    });
    let mut poll_on_a_new_thread =
        || std::thread::scope(|scope| scope.spawn(|| (&mut call).now_or_never()).join().unwrap());
    assert!((0..20).any(|_| poll_on_a_new_thread().is_some()));
    assert_eq!(service.calls(), 3);
}
