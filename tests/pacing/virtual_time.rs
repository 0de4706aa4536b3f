//! Both forms, on a `VirtualTime`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use retry_runtime::Retry;
use retry_runtime::test_util::{Fault, VirtualTime};
use retry_tests::in_both_forms;
use retry_tests::rate_limit::{Counting, Limit, Limiter};

use super::*;

struct Server {
    time: VirtualTime,
    limiter: Mutex<Limiter>,
}

impl Server {
    fn new(calls: u32, period: Duration) -> Self {
        let limit = Limit { counting: Counting::SlidingWindow, calls, period };
        Self { time: VirtualTime::new(), limiter: Limiter::new(limit).into() }
    }

    fn call(&self) -> Result<(), Failure> {
        let admitted = self.limiter.lock().unwrap().admit(self.time.elapsed());
        admitted.map_err(|seconds| Failure::Throttled(Some(secs(seconds))))
    }
}

in_both_forms! {
    #[test]
    fn one_caller_settles_at_the_limit() {
        maybe_async! {
            #[retry(pacer, on = TransientError)]
            fn job(server: &Server) -> Result<(), Failure> { server.call() }
        }
        let server = Server::new(10, secs(2));
        assert!((0..1000).all(|_| finish_on!(server.time, job(&server)).is_ok()));
        let figures = (server.time.waits().len(), server.time.elapsed());
        assert!(figures.0 <= 100 && figures.1 <= secs(260), "{figures:?}");
    }

    #[test]
    fn an_attempts_time_is_counted_from_its_turn() {
        maybe_async! {
            #[retry(with = retry, attempt = attempt)]
            fn time_left(retry: &Retry) -> Result<Option<Duration>, Failure> { Ok(attempt.time_left()) }
        }
        let retry = Retry::default().attempt_timeout(secs(1)).pacer(Pacer::at_most(1, secs(5)));
        let time = VirtualTime::new();
        let [first, second] = [(); 2].map(|()| finish_on!(time, time_left(&retry)));
        assert_eq!((second, time.elapsed()), (first, secs(5)));
    }

    #[test]
    fn a_panic_in_an_attempt_blocks_nobody() {
        maybe_async! {
            #[retry(pacer = pacer)]
            fn call(pacer: &Pacer, works: bool) -> Option<()> {
                assert!(works);
                Some(())
            }
        }
        let (pacer, time) = (Pacer::at_most(1, secs(1)), VirtualTime::new());
        for works in [true, false, true] {
            let outcome = catch_unwind(AssertUnwindSafe(|| finish_on!(time, call(&pacer, works))));
            assert_eq!(outcome.is_ok(), works);
        }
        assert_eq!(time.elapsed(), secs(2));
    }
}

#[test]
fn concurrent_calls_keep_their_spacing() {
    #[retry(pacer = pacer)]
    async fn call(pacer: &Pacer, time: &VirtualTime) -> Option<Duration> {
        Some(time.elapsed())
    }
    let (pacer, time) = (Pacer::at_most(1, secs(1)), VirtualTime::new());
    let calls = join_all((0..100).map(|_| call(&pacer, &time)));
    let times = futures::executor::block_on(time.run_async(calls));
    assert!(times.into_iter().eq((0..100).map(secs).map(Some)));
}

#[test]
fn an_injected_throttle_reaches_the_pacer() {
    #[retry(pacer = pacer, name = "search")]
    fn search(pacer: &Pacer) -> std::io::Result<()> {
        Ok(())
    }
    let (pacer, time) = (Pacer::new(), VirtualTime::new());
    time.inject("search", [Fault::Throttled(secs(5))]);
    assert!(time.run(|| search(&pacer)).is_ok());
    assert!(pacer.rate().is_some());
}
