use std::sync::Mutex;

use super::{Duration, Flaky, VirtualTime, block_on, io, retry, secs};

#[derive(Default)]
struct Timer(Vec<Duration>);

impl Timer {
    fn after(&mut self, wait: Duration) -> impl Future<Output = usize> {
        self.0.push(wait);
        std::future::ready(self.0.len())
    }

    #[retry(backoff = "linear", base_delay = "1h", max_delay = "1d", sleep = |wait| self.0.push(wait))]
    fn blocking(&mut self, flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }

    #[retry(backoff = "linear", base_delay = "1h", max_delay = "1d", sleep = |wait| self.after(wait))]
    async fn giving_a_future(&mut self, flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }

    #[retry(backoff = "linear", base_delay = "1h", max_delay = "1d", sleep = |wait| self.after(wait).await)]
    async fn awaiting(&mut self, flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
}

#[test]
fn a_closure_takes_every_wait() {
    let mut timer = Timer::default();
    timer.blocking(&Flaky::failing(2)).unwrap();
    block_on(timer.giving_a_future(&Flaky::failing(2))).unwrap();
    block_on(timer.awaiting(&Flaky::failing(2))).unwrap();
    assert_eq!(timer.0, [3600, 7200].map(secs).repeat(3));
}

#[test]
fn a_named_async_function_is_awaited() {
    static TAKEN: Mutex<Vec<Duration>> = Mutex::new(Vec::new());

    async fn note(wait: Duration) {
        std::future::ready(()).await;
        TAKEN.lock().unwrap().push(wait);
    }
    #[retry(backoff = "fixed", base_delay = "1h", sleep = note)]
    async fn call() -> Option<()> {
        None
    }
    block_on(call());
    assert_eq!(*TAKEN.lock().unwrap(), [secs(3600); 2]);
}

#[test]
fn virtual_time_stands_in_for_it() {
    let (time, mut timer) = (VirtualTime::new(), Timer::default());
    time.run(|| timer.blocking(&Flaky::failing(1))).unwrap();
    block_on(time.run_async(timer.awaiting(&Flaky::failing(1)))).unwrap();
    assert_eq!((timer.0, time.waits()), (vec![], vec![secs(3600); 2]));
}
