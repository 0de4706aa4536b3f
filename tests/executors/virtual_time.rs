use std::sync::Mutex;

use super::{Duration, Flaky, VirtualTime, block_on, io, millis, pending, retry, secs};

#[retry(max_attempts = 5, base_delay = "10m")]
fn jittered() -> Option<()> {
    None
}

#[test]
fn the_seed_decides_the_jitter() {
    let waits = |seed| {
        let time = VirtualTime::seeded(seed);
        time.run(|| [jittered(), jittered()]);
        assert_eq!(time.elapsed(), time.waits().iter().sum());
        time.waits()
    };
    assert!(waits(1) == waits(1) && waits(1) != waits(2) && waits(1)[..4] != waits(1)[4..]);
}

#[test]
fn it_applies_only_inside_its_scope() {
    #[retry(max_attempts = 2, sleep = |_| *real_waits += 1)]
    fn call(real_waits: &mut u32) -> Option<()> {
        None
    }
    let (outer, inner, mut real_waits) = (VirtualTime::new(), VirtualTime::new(), 0);
    outer.run(|| {
        std::thread::scope(|scope| drop(scope.spawn(|| call(&mut real_waits))));
        assert!(std::panic::catch_unwind(|| inner.run(|| jittered().unwrap())).is_err());
        call(&mut real_waits)
    });
    call(&mut real_waits);
    assert_eq!((real_waits, outer.waits().len(), inner.waits().len()), (2, 1, 4));
}

#[tokio::test(flavor = "multi_thread")]
async fn it_follows_a_task_between_threads() {
    #[retry(max_attempts = 200, backoff = "fixed", base_delay = "1h")]
    async fn call() -> Option<()> {
        tokio::task::yield_now().await;
        None
    }
    let clocks = [(); 8].map(|()| VirtualTime::new());
    futures::future::try_join_all(clocks.iter().map(|time| tokio::spawn(time.run_async(call()))))
        .await
        .unwrap();
    assert_eq!(clocks.map(|time| time.elapsed()), [secs(199 * 3600); 8]);
}

#[test]
fn concurrent_calls_wake_in_order() {
    #[retry(backoff = "fixed", base_delay = secs(every))]
    async fn tick(every: u64, time: &VirtualTime, log: &Mutex<Vec<(u64, u64)>>) -> Option<()> {
        log.lock().unwrap().push((time.elapsed().as_secs(), every));
        None
    }
    let (time, log) = (VirtualTime::new(), Mutex::default());
    block_on(time.run_async(async {
        futures::join!(tick(10, &time, &log), tick(7, &time, &log), tick(1, &time, &log))
    }));
    assert_eq!(log.lock().unwrap()[3..], [(1, 1), (2, 1), (7, 7), (10, 10), (14, 7), (20, 10)]);
}

#[test]
fn a_hung_attempt_reaches_its_timeout_at_once() {
    #[retry(attempt_timeout = "1h", backoff = "fixed", base_delay = "1m")]
    async fn hangs() -> io::Result<()> {
        pending().await
    }
    let time = VirtualTime::new();
    assert_eq!(block_on(time.run_async(hangs())).unwrap_err().kind(), io::ErrorKind::TimedOut);
    assert_eq!(time.elapsed(), secs(3 * 3600 + 120));
}

#[test]
fn an_outer_timeout_cuts_an_inner_wait_short() {
    #[retry(backoff = "fixed", base_delay = "1h")]
    async fn inner(flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
    #[retry(total_timeout = "90m")]
    async fn outer(flaky: &Flaky) -> io::Result<u32> {
        inner(flaky).await
    }
    let (time, flaky) = (VirtualTime::new(), Flaky::failing(2));
    assert_eq!(
        block_on(time.run_async(outer(&flaky))).unwrap_err().kind(),
        io::ErrorKind::TimedOut
    );
    assert_eq!((flaky.calls(), time.elapsed()), (2, secs(5400)));
}

#[tokio::test(start_paused = true)]
async fn an_attempt_that_waits_for_something_real_is_given_the_time() {
    #[retry(max_attempts = 1, attempt_timeout = "1s")]
    async fn call(takes: Duration) -> io::Result<()> {
        tokio::time::sleep(takes).await;
        Ok(())
    }
    let time = VirtualTime::new();
    assert!(time.run_async(call(millis(900))).await.is_ok());
    assert!(time.run_async(call(millis(1100))).await.is_err());
    assert_eq!(time.elapsed(), secs(1));
}
