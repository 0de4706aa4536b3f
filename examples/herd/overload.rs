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
use retry_runtime::{Backoff, Budget, CircuitBreaker, Policy, retry};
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

pub struct Setup {
    name: &'static str,
    policy: Policy,
    guard: fn() -> Guard,
}

const JITTER: Policy = Policy::new().max_attempts(5);

pub const SETUPS: [Setup; 8] = [
    Setup { name: "fixed", policy: JITTER.backoff(Backoff::Fixed), guard: || Guard::None },
    Setup {
        name: "exponential",
        policy: JITTER.backoff(Backoff::Exponential),
        guard: || Guard::None,
    },
    Setup { name: "full jitter", policy: JITTER, guard: || Guard::None },
    Setup {
        name: "full jitter from 5 s",
        policy: JITTER.base_delay(Duration::from_secs(5)),
        guard: || Guard::None,
    },
    Setup {
        name: "full jitter, budget",
        policy: JITTER,
        guard: || Guard::Budget(Budget::new(10, 0.1)),
    },
    Setup {
        name: "full jitter, consecutive breaker",
        policy: JITTER,
        guard: || Guard::Breaker(CircuitBreaker::consecutive(5, COOL_DOWN)),
    },
    Setup {
        name: "full jitter, failure-rate breaker",
        policy: JITTER,
        guard: || Guard::Breaker(CircuitBreaker::failure_rate(0.5, 100, 20, COOL_DOWN)),
    },
    Setup {
        name: "full jitter, adaptive breaker",
        policy: JITTER,
        guard: || Guard::Breaker(CircuitBreaker::adaptive(2.0, Duration::from_secs(30), 20)),
    },
];

/// Counts for each second.
pub struct Run {
    pub name: &'static str,
    pub load: Vec<u32>,
    /// Replies that reached a client who was still waiting.
    pub useful: Vec<u32>,
}

struct Server {
    start: Instant,
    free_at: Cell<Duration>,
    run: RefCell<Run>,
}

impl Server {
    /// Never fails: a client gives up on it only by timing out.
    async fn request(&self) -> Option<()> {
        self.count(|run| &mut run.load);
        let [stalls, resumes] =
            [OUTAGE.start, OUTAGE.end].map(|second| Duration::from_secs(second.into()));
        let turn = self.free_at.get().max(self.start.elapsed());
        let turn = if (stalls..resumes).contains(&turn) { resumes } else { turn };
        self.free_at.set(turn + Duration::from_secs(1) / CAPACITY);
        sleep_until(self.start + self.free_at.get()).await;
        self.count(|run| &mut run.useful);
        Some(())
    }

    fn count(&self, series: fn(&mut Run) -> &mut Vec<u32>) {
        let second = usize::try_from(self.start.elapsed().as_secs()).unwrap_or(usize::MAX);
        if let Some(count) = series(&mut self.run.borrow_mut()).get_mut(second) {
            *count += 1;
        }
    }

    #[retry(policy = policy, attempt_timeout = TIMEOUT)]
    async fn call(&self, policy: &Policy) -> Option<()> {
        self.request().await
    }

    #[retry(policy = policy, attempt_timeout = TIMEOUT, budget = budget)]
    async fn call_with_budget(&self, policy: &Policy, budget: &Budget) -> Option<()> {
        self.request().await
    }

    #[retry(policy = policy, attempt_timeout = TIMEOUT, breaker = breaker)]
    async fn call_with_breaker(&self, policy: &Policy, breaker: &CircuitBreaker) -> Option<()> {
        self.request().await
    }
}

async fn client(server: Rc<Server>, policy: Policy, guard: Guard, mut random: SmallRng) {
    loop {
        sleep(THINK_TIME.mul_f64(Exp1.sample(&mut random))).await;
        match &guard {
            Guard::None => server.call(&policy).await,
            Guard::Budget(budget) => server.call_with_budget(&policy, budget).await,
            Guard::Breaker(breaker) => server.call_with_breaker(&policy, breaker).await,
        };
    }
}

pub fn run(setup: &Setup) -> Run {
    let empty = || Run {
        name: setup.name,
        load: vec![0; SECONDS as usize],
        useful: vec![0; SECONDS as usize],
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
                tokio::task::spawn_local(client(
                    Rc::clone(&server),
                    setup.policy,
                    guard.clone(),
                    SmallRng::from_rng(&mut seeds),
                ));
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

#[test]
fn a_budget_recovers_where_full_jitter_alone_does_not() {
    let recovery =
        |name| SETUPS.iter().find(|setup| setup.name == name).map(|setup| run(setup).recovery());
    assert_eq!(recovery("full jitter"), Some(None));
    assert!(matches!(recovery("full jitter, budget"), Some(Some(..15))));
}
