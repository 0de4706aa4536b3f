use std::sync::Mutex;

use retry_runtime::{Attempt, PermanentError, RetryError};

use super::{Flaky, VirtualTime, in_both_forms, io, retry, secs};

#[derive(Default)]
struct Worker {
    log: Vec<String>,
}

fn is_reset(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::ConnectionReset
}

in_both_forms! {
    trait Work {
        maybe_async! { fn work(&mut self, flaky: &Flaky, job: String) -> io::Result<u32>; }
    }

    impl Work for Worker {
        maybe_async! {
            #[retry(
                backoff = "linear",
                base_delay = "1s",
                on_retry = |error, attempt| self.log.push(format!("{} at {attempt}, {:?}", error.kind(), attempt.wait())),
                on_give_up = |_, attempt| self.log.push(job + &format!(" dead after {attempt}, {:?}", attempt.wait())),
            )]
            fn work(&mut self, flaky: &Flaky, job: String) -> io::Result<u32> {
                self.log.push(job);
                flaky.call()
            }
        }
    }

    #[test]
    fn hooks_share_mut_self_and_the_arguments_with_the_body() {
        let mut worker = Worker::default();
        assert!(finish!(worker.work(&Flaky::down(), "job".into())).is_err());
        assert_eq!(worker.log, ["job", "connection reset at 1, Some(1s)", "job", "connection reset at 2, Some(2s)", "job", "job dead after 3, None"]);
    }

    #[test]
    fn no_hook_runs_on_success() {
        let mut worker = Worker::default();
        finish!(worker.work(&Flaky::failing(0), "job".into())).unwrap();
        assert_eq!(worker.log, ["job"]);
    }

    #[test]
    fn named_functions_serve_as_hooks() {
        static SEEN: Mutex<Vec<u32>> = Mutex::new(Vec::new());
        fn note(_: &io::Error, attempt: &Attempt) {
            SEEN.lock().unwrap().push(attempt.number());
        }
        fn refuse_with(code: u32) -> impl Fn(io::Error) -> io::Result<u32> {
            move |_| Ok(code)
        }
        maybe_async! {
            #[retry(when = is_reset, on_retry = note, on_give_up = note, fallback = refuse_with(99))]
            fn call(flaky: &Flaky) -> io::Result<u32> { flaky.call() }
        }
        assert_eq!(finish!(call(&Flaky::down())).unwrap(), 99);
        assert_eq!(*SEEN.lock().unwrap(), [1, 2, 3]);
    }

    #[test]
    fn a_return_in_a_hook_ends_only_the_hook() {
        maybe_async! {
            #[retry(on_retry = |_, attempt| { if attempt.number() == 1 { return; } *count += 1; })]
            fn call(flaky: &Flaky, count: &mut u32) -> io::Result<u32> { flaky.call() }
        }
        let mut count = 0;
        assert_eq!((finish!(call(&Flaky::failing(2), &mut count)).unwrap(), count), (3, 1));
    }

    #[test]
    fn a_hook_can_change_a_kept_argument() {
        maybe_async! {
            #[retry(keep = token, on_retry = |(), _| token = "fresh".into())]
            fn call(mut token: String) -> Result<usize, ()> { if token == "fresh" { Ok(token.len()) } else { Err(()) } }
        }
        assert_eq!(finish!(call("stale".into())), Ok(5));
    }

    #[test]
    fn the_fallback_runs_once_and_last_even_for_a_permanent_error() {
        maybe_async! {
            #[retry(on_give_up = |_, _| log.push(cached.clone()), fallback = |error| { log.push(error.to_string()); Ok(cached.parse()?) })]
            fn call(log: &mut Vec<String>, cached: String) -> anyhow::Result<u32> { Err(PermanentError::new("gone").into()) }
        }
        let mut log = vec![];
        assert_eq!(finish!(call(&mut log, "7".into())).unwrap(), 7);
        assert_eq!(log, ["7", "gone"]);
    }

    #[test]
    fn hooks_on_an_option() {
        maybe_async! {
            #[retry(until = |value| *value > 9, on_retry = |_, _| *retries += 1, fallback = |_| Some(0))]
            fn call(flaky: &Flaky, retries: &mut u32) -> Option<u32> { flaky.call().ok() }
        }
        let mut retries = 0;
        assert_eq!((finish!(call(&Flaky::failing(1), &mut retries)), retries), (Some(0), 2));
    }

    #[test]
    fn until_polls_and_runs_out_as_not_ready() {
        maybe_async! {
            #[retry(max_attempts = 4, until = |count| *count >= wanted, on_retry = |error, _| log.push(error.is::<RetryError>()))]
            fn poll(flaky: &Flaky, wanted: u32, log: &mut Vec<bool>) -> anyhow::Result<u32> { Ok(flaky.call()?) }
        }
        let mut log = vec![];
        assert_eq!(finish!(poll(&Flaky::failing(1), 3, &mut log)).unwrap(), 3);
        assert_eq!(log, [false, true]);
        let error = finish!(poll(&Flaky::failing(0), 5, &mut log)).unwrap_err();
        assert_eq!(error.downcast_ref(), Some(&RetryError::NotReady));
    }

    #[test]
    fn the_body_sees_its_number_and_the_time_left() {
        maybe_async! {
            #[retry(keep = seen, attempt = this, max_attempts = 3, max_elapsed = "10s", backoff = "fixed", base_delay = "3s")]
            fn call(seen: &mut Vec<(u32, u64)>) -> Option<()> {
                seen.push((this.number(), this.time_left()?.as_secs()));
                None
            }
        }
        let mut seen = vec![];
        finish!(call(&mut seen));
        assert_eq!(seen, [(1, 10), (2, 7), (3, 4)]);
    }

    #[test]
    fn a_call_id_lasts_one_call_and_ignores_the_seed() {
        maybe_async! {
            #[retry(keep = ids, attempt = attempt, on_give_up = |_, last| ids.push(last.call_id()))]
            fn call(ids: &mut Vec<retry_runtime::Uuid>) -> Option<()> { ids.push(attempt.call_id()); None }
        }
        let mut ids = vec![];
        finish!(call(&mut ids));
        finish!(call(&mut ids));
        assert_eq!((ids.len(), ids[0].get_version_num()), (8, 4));
        ids.dedup();
        assert_eq!(ids.len(), 2);
    }
}

#[tokio::test]
async fn closures_may_await_in_an_async_function() {
    async fn later<T>(value: T) -> T {
        tokio::task::yield_now().await;
        value
    }

    #[retry(
        backoff = "fixed",
        base_delay = "1s",
        when = |error| later(is_reset(error)).await,
        on_retry = async |_, attempt| log.push(later(attempt.number()).await),
        on_give_up = |_, _| async move { log.push(later(0).await) },
        fallback = |_| later(Ok(42)).await,
    )]
    async fn call(flaky: &Flaky, log: &mut Vec<u32>) -> io::Result<u32> {
        flaky.call()
    }
    let (time, mut log) = (VirtualTime::new(), vec![]);
    assert_eq!(time.run_async(call(&Flaky::down(), &mut log)).await.unwrap(), 42);
    assert_eq!((log, time.elapsed()), (vec![1, 2, 0], secs(2)));
}
