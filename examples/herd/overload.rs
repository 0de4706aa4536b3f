//! A server that stalls for ten seconds, under 10,000 clients that time out and retry.
//!
//! The server takes requests in order at a fixed rate, so its latency grows with its queue, and it
//! does the work even for a client that has stopped waiting. It normally runs at half its capacity.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand_distr::{Distribution, Exp1};
use retry_runtime::{Backoff, Budget, CircuitBreaker, Policy, RetryError, retry};
use tokio::time::{Instant, sleep, sleep_until};

pub const SECONDS: u32 = 240;
pub const OUTAGE: Range<u32> = 20..30;
/// Requests a second.
pub const CAPACITY: u32 = 2000;

/// The clients are spread over processes, each with a guard of its own.
const PROCESSES: u32 = 100;
const CLIENTS_IN_A_PROCESS: u32 = 100;
/// The mean pause between one call's end and the client's next call.
const THINK_TIME: Duration = Duration::from_secs(10);
const TIMEOUT: Duration = Duration::from_secs(1);
const COOL_DOWN: Duration = Duration::from_secs(5);

#[derive(Clone)]
enum Guard {
    None,
    Budget(Budget),
    Breaker(CircuitBreaker),
}

impl Guard {
    fn budget(&self) -> Option<&Budget> {
        if let Self::Budget(budget) = self { Some(budget) } else { None }
    }

    fn breaker(&self) -> Option<&CircuitBreaker> {
        if let Self::Breaker(breaker) = self { Some(breaker) } else { None }
    }
}

/// The retried functions that a call passes through.
#[derive(Clone, Copy)]
enum Layers {
    One,
    Three,
}

pub struct Setup {
    name: &'static str,
    policy: Policy,
    guard: fn() -> Guard,
    layers: Layers,
}

impl Setup {
    const fn new(name: &'static str, policy: Policy, guard: fn() -> Guard) -> Self {
        Self { name, policy, guard, layers: Layers::One }
    }

    /// Each layer has the default policy, and they share the budget.
    const fn chain(name: &'static str, guard: fn() -> Guard) -> Self {
        Self { name, policy: Policy::new(), guard, layers: Layers::Three }
    }
}

const JITTER: Policy = Policy::new().max_attempts(5);
const UNGUARDED: fn() -> Guard = || Guard::None;
const BUDGETED: fn() -> Guard = || Guard::Budget(Budget::new(10, 0.1));

/// The first half has no guard.
pub const SETUPS: [Setup; 10] = [
    Setup::new("fixed", JITTER.backoff(Backoff::Fixed), UNGUARDED),
    Setup::new("exponential", JITTER.backoff(Backoff::Exponential), UNGUARDED),
    Setup::new("full jitter", JITTER, UNGUARDED),
    Setup::new("full jitter from 5 s", JITTER.base_delay(Duration::from_secs(5)), UNGUARDED),
    Setup::chain("3 layers", UNGUARDED),
    Setup::new("full jitter, budget", JITTER, BUDGETED),
    Setup::new("full jitter, consecutive breaker", JITTER, || {
        Guard::Breaker(CircuitBreaker::consecutive(5, COOL_DOWN))
    }),
    Setup::new("full jitter, failure-rate breaker", JITTER, || {
        Guard::Breaker(CircuitBreaker::failure_rate(0.5, 100, 20, COOL_DOWN))
    }),
    Setup::new("full jitter, adaptive breaker", JITTER, || {
        Guard::Breaker(CircuitBreaker::adaptive(2.0, Duration::from_secs(30), 20))
    }),
    Setup::chain("3 layers, budget", BUDGETED),
];

/// Counts for each second.
pub struct Run {
    pub name: &'static str,
    pub load: Vec<u32>,
    /// Replies that reached a client who was still waiting.
    pub useful: Vec<u32>,
    /// The most requests that one call sent.
    pub most_for_a_call: u32,
}

struct Server {
    start: Instant,
    free_at: Cell<Duration>,
    run: RefCell<Run>,
}

impl Server {
    /// Never fails: a client gives up on it only by timing out.
    async fn request(&self) {
        self.count(|run| &mut run.load);
        let [stalls, resumes] =
            [OUTAGE.start, OUTAGE.end].map(|second| Duration::from_secs(second.into()));
        let turn = self.free_at.get().max(self.start.elapsed());
        let turn = if (stalls..resumes).contains(&turn) { resumes } else { turn };
        self.free_at.set(turn + Duration::from_secs(1) / CAPACITY);
        sleep_until(self.start + self.free_at.get()).await;
        self.count(|run| &mut run.useful);
    }

    fn count(&self, series: fn(&mut Run) -> &mut Vec<u32>) {
        let second = usize::try_from(self.start.elapsed().as_secs()).unwrap_or(usize::MAX);
        if let Some(count) = series(&mut self.run.borrow_mut()).get_mut(second) {
            *count += 1;
        }
    }
}

struct Client {
    server: Rc<Server>,
    policy: Policy,
    guard: Guard,
    layers: Layers,
    /// Requests sent for the current call.
    sent: Cell<u32>,
}

impl Client {
    async fn run(self, mut random: SmallRng) {
        loop {
            sleep(THINK_TIME.mul_f64(Exp1.sample(&mut random))).await;
            // The server counts the replies that came in time.
            let _ = match self.layers {
                Layers::One => self.inner().await,
                Layers::Three => self.outer().await,
            };
            let most = &mut self.server.run.borrow_mut().most_for_a_call;
            *most = self.sent.take().max(*most);
        }
    }

    #[retry(policy = self.policy, budget = self.guard.budget())]
    async fn outer(&self) -> Result<(), RetryError> {
        self.middle().await
    }

    #[retry(policy = self.policy, budget = self.guard.budget())]
    async fn middle(&self) -> Result<(), RetryError> {
        self.inner().await
    }

    #[retry(
        policy = self.policy,
        attempt_timeout = TIMEOUT,
        budget = self.guard.budget(),
        breaker = self.guard.breaker()
    )]
    async fn inner(&self) -> Result<(), RetryError> {
        self.sent.set(self.sent.get() + 1);
        self.server.request().await;
        Ok(())
    }
}

pub fn run(setup: &Setup) -> Run {
    let empty = || Run {
        name: setup.name,
        load: vec![0; SECONDS as usize],
        useful: vec![0; SECONDS as usize],
        most_for_a_call: 0,
    };
    crate::simulate(1, async {
        let server = Rc::new(Server {
            start: Instant::now(),
            free_at: Cell::default(),
            run: empty().into(),
        });
        let mut seeds = SmallRng::seed_from_u64(1);
        for guard in (0..PROCESSES).map(|_| (setup.guard)()) {
            for _ in 0..CLIENTS_IN_A_PROCESS {
                let client = Client {
                    server: Rc::clone(&server),
                    policy: setup.policy,
                    guard: guard.clone(),
                    layers: setup.layers,
                    sent: Cell::new(0),
                };
                tokio::task::spawn_local(client.run(SmallRng::from_rng(&mut seeds)));
            }
        }
        sleep(Duration::from_secs(SECONDS.into())).await;
        server.run.replace(empty())
    })
}

impl Run {
    pub fn peak_load(&self) -> u32 {
        self.load.iter().copied().max().unwrap_or(0)
    }

    /// Seconds from the outage's end until useful throughput stays above 80% of what it was.
    fn recovery(&self) -> Option<usize> {
        let normal = self.useful[..OUTAGE.start as usize].iter().sum::<u32>() / OUTAGE.start;
        let after = &self.useful[OUTAGE.end as usize..];
        let slow_seconds =
            after.iter().rposition(|useful| *useful < normal * 8 / 10).map_or(0, |last| last + 1);
        (slow_seconds < after.len()).then_some(slow_seconds)
    }

    pub fn verdict(&self) -> String {
        self.recovery().map_or_else(
            || format!("not in {} s", SECONDS - OUTAGE.end),
            |seconds| format!("after {seconds} s"),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::{Run, SETUPS, run};

    fn row(name: &str) -> Run {
        run(SETUPS.iter().find(|setup| setup.name == name).expect("a row of the table"))
    }

    #[test]
    fn a_budget_recovers_where_full_jitter_alone_does_not() {
        assert_eq!(row("full jitter").recovery(), None);
        assert!(matches!(row("full jitter, budget").recovery(), Some(..15)));
    }

    #[test]
    fn nested_layers_multiply_and_need_a_budget_to_recover() {
        let nested = row("3 layers");
        assert_eq!(nested.most_for_a_call, 27);
        assert_eq!(nested.recovery(), None);
        assert!(row("3 layers, budget").recovery().is_some());
    }
}
