//! A server with a rate limit, on tokio's clock. It decides as a request is sent.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use retry_runtime::{Classify, RetryError};
use retry_tests::rate_limit::Limiter;
use tokio::time::{Instant, sleep};

use super::settings::Setting;

/// How long a gateway takes to refuse a request without passing it on.
const QUICK_REFUSAL: Duration = Duration::from_millis(30);

#[derive(Debug, thiserror::Error, Classify)]
pub enum Failure {
    #[error("too many requests")]
    #[classify(throttled, after = 0)]
    Throttled(Option<Duration>),
    #[error(transparent)]
    Ended(#[from] RetryError),
}

pub struct Server<'a> {
    pub setting: &'a Setting,
    start: Instant,
    limiter: RefCell<Limiter>,
    network: RefCell<SmallRng>,
}

impl<'a> Server<'a> {
    pub fn new(setting: &'a Setting) -> Self {
        let limiter = Limiter::new(setting.limit).into();
        let network = SmallRng::seed_from_u64(setting.seed).into();
        Self { setting, start: Instant::now(), limiter, network }
    }

    /// The reply, and how long it takes.
    fn answer(&self) -> (Result<(), Failure>, Duration) {
        let (setting, now, mut limiter) =
            (self.setting, self.start.elapsed(), self.limiter.borrow_mut());
        limiter.limit = setting.limit_at(now);
        let is_stray =
            setting.strays > 0.0 && self.network.borrow_mut().random_bool(setting.strays);
        let arrives = now + setting.limit.period.mul_f64(setting.phase);
        let admitted = if is_stray { Err(1) } else { limiter.admit(arrives) };
        let is_quick = admitted.is_err() && setting.refuses_quickly;
        let usual = if is_quick { QUICK_REFUSAL } else { setting.reply };
        let noise = setting.jitter * self.network.borrow_mut().random_range(-1.0..1.0);
        let hint = |seconds| setting.has_hints.then(|| Duration::from_secs(seconds));
        (admitted.map_err(|seconds| Failure::Throttled(hint(seconds))), usual.mul_f64(1.0 + noise))
    }
}

/// One process's requests.
pub struct Connection<'a> {
    server: &'a Server<'a>,
    has_seen_a_refusal: Cell<bool>,
    pub refusals: RefCell<Vec<f64>>,
}

impl<'a> Connection<'a> {
    pub fn to(server: &'a Server<'a>) -> Self {
        Self { server, has_seen_a_refusal: false.into(), refusals: RefCell::default() }
    }

    pub async fn call(&self) -> Result<(), Failure> {
        let (reply, latency) = self.server.answer();
        if reply.is_err() && self.has_seen_a_refusal.get() {
            self.refusals.borrow_mut().push(self.server.start.elapsed().as_secs_f64());
        }
        sleep(latency).await;
        reply.inspect_err(|_| self.has_seen_a_refusal.set(true))
    }
}
