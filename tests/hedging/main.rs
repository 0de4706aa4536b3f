//! Hedging through the attribute and `retrying!`, on tokio's paused clock.

mod combined;
#[cfg(feature = "virtual-time")]
mod percentiles;
mod races;

use std::io::{self, ErrorKind};
use std::sync::Mutex;

use retry_runtime::{Hedge, TransientError, retry};
use retry_tests::script::millis;
use tokio::time::{Instant, sleep};

const RESET: Option<ErrorKind> = Some(ErrorKind::ConnectionReset);
const DENIED: Option<ErrorKind> = Some(ErrorKind::PermissionDenied);

/// How many milliseconds a request takes, and how it fails, if it does.
type Step = (u64, Option<ErrorKind>);

/// Answers requests by a script, whose last step repeats.
struct Service {
    script: Vec<Step>,
    began: Instant,
    /// When each request began, and when it ended or was dropped.
    spans: Mutex<Vec<(u128, Option<u128>)>>,
}

struct InFlight<'a>(&'a Service, usize);

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.0.spans.lock().unwrap()[self.1].1 = Some(self.0.now());
    }
}

impl Service {
    fn new(script: &[Step]) -> Self {
        Self { script: script.to_vec(), began: Instant::now(), spans: Mutex::default() }
    }

    fn now(&self) -> u128 {
        self.began.elapsed().as_millis()
    }

    /// Gives the request's number, from 0.
    async fn request(&self) -> io::Result<usize> {
        let number = self.requests();
        self.spans.lock().unwrap().push((self.now(), None));
        let _in_flight = InFlight(self, number);
        let (latency, failure) = self.script[number.min(self.script.len() - 1)];
        sleep(millis(latency)).await;
        failure.map_or(Ok(number), |kind| Err(io::Error::new(kind, number.to_string())))
    }

    fn requests(&self) -> usize {
        self.spans.lock().unwrap().len()
    }

    fn spans(&self) -> Vec<(u128, u128)> {
        let spans = self.spans.lock().unwrap();
        spans.iter().map(|(began, ended)| (*began, ended.expect("still running"))).collect()
    }
}

fn after_50_ms() -> Hedge {
    Hedge::after(millis(50))
}

#[retry(on = TransientError, hedge = hedge, backoff = "fixed", base_delay = "100ms", max_attempts = 2)]
async fn get(service: &Service, hedge: &Hedge) -> io::Result<usize> {
    service.request().await
}
