//! Clients that all want to write one record under optimistic locking. The model and its reference
//! figures are those of aws-samples/aws-arch-backoff-simulator.
//!
//! A client reads the record's version and writes with it, and the write fails if another came
//! first. Each of the four messages takes about 10 ms.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand_distr::{Distribution, StandardNormal};
use retry_runtime::{Backoff, Policy, retry};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

pub const RUNS: u32 = 100;

/// tokio rounds each timer up to a millisecond, so the model runs a thousand times slower.
const MILLISECOND: Duration = Duration::from_secs(1);

pub struct Strategy {
    pub name: &'static str,
    backoff: Backoff,
    base_millis: u32,
    /// The original simulator's mean, with 100 clients.
    pub reference_writes: f64,
}

const fn strategy(
    name: &'static str,
    backoff: Backoff,
    base_millis: u32,
    reference_writes: f64,
) -> Strategy {
    Strategy { name, backoff, base_millis, reference_writes }
}

pub const STRATEGIES: [Strategy; 5] = [
    strategy("none", Backoff::None, 0, 2423.0),
    strategy("exponential", Backoff::Exponential, 10, 1854.0),
    strategy("decorrelated_jitter", Backoff::DecorrelatedJitter, 5, 1001.0),
    strategy("equal_jitter", Backoff::EqualJitter, 10, 812.0),
    strategy("full_jitter", Backoff::FullJitter, 10, 796.0),
];

struct Record {
    version: Cell<u32>,
    writes: Cell<u32>,
    network: RefCell<SmallRng>,
}

impl Record {
    async fn message(&self) {
        let noise: f64 = StandardNormal.sample(&mut *self.network.borrow_mut());
        sleep(MILLISECOND.mul_f64((10.0 + 2.0 * noise).abs())).await;
    }
}

#[retry(policy = policy)]
async fn update(record: Rc<Record>, policy: Policy) -> Option<()> {
    record.message().await;
    let version = record.version.get();
    record.message().await;
    record.message().await;
    record.writes.set(record.writes.get() + 1);
    let is_current = record.version.get() == version;
    record.version.set(record.version.get() + u32::from(is_current));
    record.message().await;
    is_current.then_some(())
}

#[derive(Default)]
pub struct Cost {
    pub writes: f64,
    pub seconds: f64,
}

pub fn mean_cost(strategy: &Strategy, clients: u32, runs: u32) -> Cost {
    let policy = Policy::new().unlimited_attempts().backoff(strategy.backoff);
    let policy =
        policy.base_delay(MILLISECOND * strategy.base_millis).max_delay(MILLISECOND * 2000);
    let mut mean = Cost::default();
    for seed in 0..runs.into() {
        crate::simulate(seed, async {
            let record = Rc::new(Record {
                version: 0.into(),
                writes: 0.into(),
                network: SmallRng::seed_from_u64(seed).into(),
            });
            let (start, mut tasks) = (Instant::now(), JoinSet::new());
            for _ in 0..clients {
                tasks.spawn_local(update(Rc::clone(&record), policy));
            }
            tasks.join_all().await;
            mean.writes += f64::from(record.writes.get()) / f64::from(runs);
            mean.seconds += start.elapsed().div_duration_f64(MILLISECOND * 1000) / f64::from(runs);
        });
    }
    mean
}

#[test]
fn writes_are_within_five_percent_of_the_reference() {
    for strategy in &STRATEGIES {
        let writes = mean_cost(strategy, 100, 20).writes;
        assert!(
            (writes / strategy.reference_writes - 1.0).abs() < 0.05,
            "{}: {writes}",
            strategy.name
        );
    }
}
