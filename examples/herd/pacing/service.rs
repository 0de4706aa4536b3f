//! A service whose calls come when they will, and whose dependency has some trouble.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use retry_runtime::{Pacer, TransientError, retry};
use retry_tests::rate_limit::Counting::{FixedWindow, SlidingWindow, TokenBucket};
use retry_tests::rate_limit::{Counting, Limit, Limiter};
use tokio::task::spawn_local;
use tokio::time::{Instant, sleep, sleep_until};

use super::server::Failure;

/// In seconds from the start, as is the length of a run.
const SPELL_ENDS: u32 = 50;
const SECONDS: u32 = 90;

#[derive(Clone, Copy, Debug)]
pub enum Trouble {
    OneRefusal,
    /// This share of requests is refused, at random.
    Strays(f64),
    /// One key in 100 is always refused.
    HotKey,
    /// During the spell, this share of requests is refused.
    Spell(f64),
    /// Until the spell ends, there is a limit of this share of the calls on offer.
    LiftedLimit(f64),
    /// The same until the spell begins, and then only one call in 20 comes until it ends.
    QuietSpell(f64),
    /// The same until the spell begins, and then everything is refused until it ends.
    OutageWhilePaced(f64),
    /// There is a limit of this share of the calls on offer, and the pacer may be told so.
    Overload {
        share: f64,
        is_told: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Service {
    pub trouble: Trouble,
    /// Calls a second.
    pub offered: f64,
    /// The mean time of a reply, which varies by half either way.
    pub reply: Duration,
    pub hint: Option<Duration>,
    pub attempts: u32,
    pub time_limit: Option<Duration>,
    pub counting: Counting,
    pub spell: Range<u32>,
    pub seed: u64,
}

impl Service {
    /// 20 to 2,000 calls a second, with replies of 10 to 300 ms, and a spell of 2 to 40 s.
    pub fn random(trouble: Trouble, seed: u64) -> Self {
        let random = &mut SmallRng::seed_from_u64(seed);
        let mut between = |low: f64, high: f64| low * (high / low).powf(random.random());
        let (offered, reply) = (between(20.0, 2000.0), between(0.01, 0.3));
        // Only an overload needs a time limit.
        let limits = [Some(1), Some(2), Some(5), None];
        let limits = &limits[..if matches!(trouble, Trouble::Overload { .. }) { 3 } else { 4 }];
        Self {
            trouble,
            offered,
            reply: Duration::from_secs_f64(reply),
            hint: random.random_bool(0.5).then_some(Duration::from_secs(1)),
            attempts: *[3, 5].choose(random).unwrap(),
            time_limit: limits.choose(random).unwrap().map(Duration::from_secs),
            counting: *[FixedWindow, SlidingWindow, TokenBucket].choose(random).unwrap(),
            spell: SPELL_ENDS - random.random_range(2..=40)..SPELL_ENDS,
            seed,
        }
    }

    /// The calls that the dependency allows in a second.
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "small counts")]
    pub fn limit(&self) -> u32 {
        let (Trouble::LiftedLimit(share)
        | Trouble::QuietSpell(share)
        | Trouble::OutageWhilePaced(share)
        | Trouble::Overload { share, .. }) = self.trouble
        else {
            return u32::MAX;
        };
        (share * self.offered) as u32
    }
}

/// What a service did.
pub struct Record {
    /// The calls that succeeded, by the second in which they began.
    successes: Vec<u32>,
    /// The calls that waited for a turn, at the end of each second.
    waiting: Vec<usize>,
    pub requests: u32,
}

impl Record {
    pub fn successes(&self) -> f64 {
        self.successes.iter().sum::<u32>().into()
    }

    /// Successes over those that the limit allows, in a run and the time limit of its last calls.
    pub fn use_of_limit(&self, service: &Service) -> f64 {
        let seconds = f64::from(SECONDS) + service.time_limit.unwrap_or_default().as_secs_f64();
        self.successes() / (f64::from(service.limit()) * seconds)
    }

    /// The mean queue, as the seconds of calls that it holds.
    #[expect(clippy::cast_precision_loss, reason = "small counts")]
    pub fn mean_queue(&self, service: &Service) -> f64 {
        self.waiting.iter().sum::<usize>() as f64 / f64::from(SECONDS) / service.offered
    }

    /// The seconds after the spell for which it still fell behind: it had under 90% of the successes
    /// of `other`, or a queue of over a second's calls.
    #[expect(clippy::cast_precision_loss, reason = "small counts")]
    pub fn recovery(&self, other: &Self, service: &Service) -> f64 {
        let is_behind = |second: &usize| {
            10 * self.successes[*second] < 9 * other.successes[*second]
                || self.waiting[*second] as f64 > service.offered
        };
        let last = (SPELL_ENDS as usize..SECONDS as usize).rfind(is_behind);
        last.map_or(0.0, |second| (second + 1) as f64 - f64::from(SPELL_ENDS))
    }
}

struct Dependency {
    service: Service,
    start: Instant,
    limiter: RefCell<Limiter>,
    network: RefCell<SmallRng>,
    has_refused: Cell<bool>,
    record: RefCell<Record>,
}

impl Dependency {
    fn admits(&self, key: u32) -> bool {
        let (now, spell) = (self.start.elapsed(), &self.service.spell);
        let second = u32::try_from(now.as_secs()).unwrap();
        let is_stray = |share| self.network.borrow_mut().random_bool(share);
        let is_under_limit = || self.limiter.borrow_mut().admit(now).is_ok();
        match self.service.trouble {
            Trouble::OneRefusal => second < spell.start || self.has_refused.replace(true),
            Trouble::Strays(share) => !is_stray(share),
            Trouble::HotKey => key != 0,
            Trouble::Spell(share) => !spell.contains(&second) || !is_stray(share),
            Trouble::LiftedLimit(_) => second >= spell.end || is_under_limit(),
            Trouble::QuietSpell(_) => second >= spell.start || is_under_limit(),
            Trouble::OutageWhilePaced(_) => {
                second >= spell.end || (second < spell.start && is_under_limit())
            }
            Trouble::Overload { .. } => is_under_limit(),
        }
    }
}

#[retry(
    max_attempts = dependency.service.attempts,
    total_timeout = dependency.service.time_limit,
    on = TransientError,
    pacer = pacer,
)]
async fn call(dependency: &Dependency, pacer: Option<&Pacer>, key: u32) -> Result<(), Failure> {
    dependency.record.borrow_mut().requests += 1;
    let is_admitted = dependency.admits(key);
    let noise = dependency.network.borrow_mut().random_range(0.5..1.5);
    sleep(dependency.service.reply.mul_f64(noise)).await;
    if is_admitted { Ok(()) } else { Err(Failure::Throttled(dependency.service.hint)) }
}

/// Runs the same calls with no pacer, and with one.
pub fn compare(service: &Service) -> [Record; 2] {
    let pacer = match service.trouble {
        Trouble::Overload { is_told: true, .. } => {
            Pacer::at_most(service.limit(), Duration::from_secs(1))
        }
        _ => Pacer::new(),
    };
    [None, Some(pacer)].map(|pacer| crate::simulate(service.seed, run(service, pacer)))
}

async fn run(service: &Service, pacer: Option<Pacer>) -> Record {
    let limit = Limit {
        counting: service.counting,
        calls: service.limit(),
        period: Duration::from_secs(1),
    };
    let dependency = Rc::new(Dependency {
        service: service.clone(),
        start: Instant::now(),
        limiter: Limiter::new(limit).into(),
        network: SmallRng::seed_from_u64(!service.seed).into(),
        has_refused: false.into(),
        record: Record { successes: vec![0; SECONDS as usize], waiting: Vec::new(), requests: 0 }
            .into(),
    });
    let (mut arrivals, mut time, mut calls) =
        (SmallRng::seed_from_u64(service.seed), 0.0, Vec::new());
    for second in 0..SECONDS {
        let is_quiet =
            matches!(service.trouble, Trouble::QuietSpell(_)) && service.spell.contains(&second);
        while time < f64::from(second + 1) {
            sleep_until(dependency.start + Duration::from_secs_f64(time)).await;
            let (dependency, pacer, key) =
                (Rc::clone(&dependency), pacer.clone(), arrivals.random_range(0..100));
            calls.push(spawn_local(async move {
                let has_succeeded = call(&dependency, pacer.as_ref(), key).await.is_ok();
                dependency.record.borrow_mut().successes[second as usize] +=
                    u32::from(has_succeeded);
            }));
            let rate = if is_quiet { service.offered / 20.0 } else { service.offered };
            time -= (1.0 - arrivals.random::<f64>()).ln() / rate;
        }
        dependency.record.borrow_mut().waiting.push(pacer.as_ref().map_or(0, Pacer::waiting));
    }
    for call in calls {
        call.await.unwrap();
    }
    Rc::into_inner(dependency).expect("every call has ended").record.into_inner()
}
