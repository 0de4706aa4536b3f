//! 1,000 calls a second to a service whose requests take 10 to 20 ms, except that 1% take a second.

use std::cell::RefCell;
use std::io;
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use futures::FutureExt;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use retry_runtime::{Hedge, retry};
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::{Instant, sleep};
use tower::{Service as _, ServiceExt, service_fn};

pub const SECONDS: u32 = 60;
pub const SLOWDOWN: Range<u32> = 20..40;
const CALLS_A_SECOND: u32 = 1000;
/// Not measured: each hedge learns its percentile in this time.
const WARM_UP: u32 = 10;
const TOWERS_PERIOD: Duration = Duration::from_secs(5);

pub const CLIENTS: [Client; 3] = [Client::Plain, Client::Tower, Client::Hedged];

#[derive(Clone, Copy)]
pub enum Client {
    Plain,
    Tower,
    Hedged,
}

impl Client {
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "None",
            Self::Tower => "`tower::hedge`, p95",
            Self::Hedged => "`Hedge`, p95",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Load {
    SlowTail,
    /// Every request takes 100 ms longer during [`SLOWDOWN`].
    Slowdown,
}

struct Service {
    load: Load,
    random: RefCell<SmallRng>,
    /// By the second in which their call began.
    requests: RefCell<Vec<u32>>,
}

impl Service {
    /// `second` is `None` in the warm-up.
    async fn request(&self, second: Option<u32>) -> io::Result<()> {
        let mut millis = {
            let mut random = self.random.borrow_mut();
            if random.random_bool(0.01) { 1000 } else { random.random_range(10..=20) }
        };
        if let Some(second) = second {
            self.requests.borrow_mut()[second as usize] += 1;
            if self.load == Load::Slowdown && SLOWDOWN.contains(&second) {
                millis += 100;
            }
        }
        sleep(Duration::from_millis(millis)).await;
        Ok(())
    }
}

#[retry(hedge = hedge)]
async fn hedged(service: &Service, hedge: &Hedge, second: Option<u32>) -> io::Result<()> {
    service.request(second).await
}

#[derive(Clone)]
struct Always;

impl tower::hedge::Policy<Option<u32>> for Always {
    fn clone_request(&self, second: &Option<u32>) -> Option<Option<u32>> {
        Some(*second)
    }

    fn can_retry(&self, _: &Option<u32>) -> bool {
        true
    }
}

pub struct Run {
    pub client: Client,
    /// In milliseconds, sorted.
    latencies: Vec<u32>,
    requests: Vec<u32>,
}

fn timed(call: impl Future<Output = bool> + 'static) -> JoinHandle<u32> {
    let began = Instant::now();
    spawn_local(async move {
        assert!(call.await, "no request fails");
        began.elapsed().as_millis().try_into().expect("about a second at most")
    })
}

pub fn run(client: Client, load: Load) -> Run {
    let (random, requests) = (SmallRng::seed_from_u64(1), vec![0; SECONDS as usize]);
    let service = Rc::new(Service { load, random: random.into(), requests: requests.into() });
    let mut latencies = crate::simulate(1, async {
        let shared = Rc::clone(&service);
        let plain = move |second| {
            let service = Rc::clone(&shared);
            async move { service.request(second).await }
        };
        let inner = service_fn(plain.clone());
        let mut tower = tower::hedge::Hedge::new(inner, Always, 100, 0.95, TOWERS_PERIOD);
        let (hedge, mut calls) = (Hedge::percentile(0.95), Vec::new());
        for number in 0..(WARM_UP + SECONDS) * CALLS_A_SECOND {
            let second = (number / CALLS_A_SECOND).checked_sub(WARM_UP);
            let call = match client {
                Client::Plain => timed(plain(second).map(|outcome| outcome.is_ok())),
                Client::Tower => {
                    let call = tower.ready().await.expect("always ready").call(second);
                    timed(call.map(|outcome| outcome.is_ok()))
                }
                Client::Hedged => {
                    let (service, hedge) = (Rc::clone(&service), hedge.clone());
                    timed(async move { hedged(&service, &hedge, second).await.is_ok() })
                }
            };
            calls.extend(second.map(|_| call));
            sleep(Duration::from_secs(1) / CALLS_A_SECOND).await;
        }
        let mut latencies = Vec::new();
        for call in calls {
            latencies.push(call.await.expect("no call panics"));
        }
        latencies
    });
    latencies.sort_unstable();
    Run { client, latencies, requests: service.requests.take() }
}

impl Run {
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_precision_loss,
        clippy::cast_sign_loss,
        reason = "small counts"
    )]
    pub fn percentile(&self, share: f64) -> u32 {
        self.latencies[((self.latencies.len() - 1) as f64 * share).round() as usize]
    }

    /// Second copies, as a percentage of the calls that began in these seconds.
    pub fn extra_load(&self, seconds: Range<u32>) -> f64 {
        let calls = (seconds.end - seconds.start) * CALLS_A_SECOND;
        let requests: u32 = seconds.map(|second| self.requests[second as usize]).sum();
        100.0 * f64::from(requests - calls) / f64::from(calls)
    }

    pub fn extra_load_by_second(&self) -> impl Iterator<Item = f64> {
        (0..SECONDS).map(|second| self.extra_load(second..second + 1))
    }
}

#[cfg(test)]
mod tests {
    use super::{Client, Load, SECONDS, SLOWDOWN, run};

    #[test]
    fn hedging_cuts_the_tail_twenty_times_for_six_percent_more_requests() {
        let (plain, hedged) =
            (run(Client::Plain, Load::SlowTail), run(Client::Hedged, Load::SlowTail));
        assert!(hedged.percentile(0.999) * 20 <= plain.percentile(0.999));
        assert!(hedged.extra_load(0..SECONDS) <= 6.0);
    }

    #[test]
    fn a_service_that_is_slow_for_everyone_gets_a_tenth_more_at_most() {
        let hedged = run(Client::Hedged, Load::Slowdown);
        assert!(hedged.extra_load(SLOWDOWN) <= 10.0);
        // One second can also spend the allowance of 10 copies.
        assert!(hedged.extra_load_by_second().all(|extra| extra <= 11.0));
    }
}
