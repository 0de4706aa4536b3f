//! A server with a rate limit, on tokio's clock. It decides as a request is sent.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use reqwest::header::{HeaderMap, HeaderName};
use retry_runtime::{Classify, Pacer, RetryError};
use retry_tests::rate_limit::{Counting, Limit, Limiter, whole_seconds};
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
    running: Cell<u32>,
    network: RefCell<SmallRng>,
}

impl<'a> Server<'a> {
    pub fn new(setting: &'a Setting) -> Self {
        let limiter = Limiter::new(setting.limit).into();
        let network = SmallRng::seed_from_u64(setting.seed).into();
        Self { setting, start: Instant::now(), limiter, running: 0.into(), network }
    }

    /// The reply, how long it takes, and the quota that is left.
    fn answer(&self) -> (Result<(), Failure>, Duration, (u64, Duration)) {
        let (setting, now, mut limiter) =
            (self.setting, self.start.elapsed(), self.limiter.borrow_mut());
        limiter.limit = setting.limit_at(now);
        let is_stray =
            setting.strays > 0.0 && self.network.borrow_mut().random_bool(setting.strays);
        let arrives = now + setting.limit.period.mul_f64(setting.phase);
        let admitted = match setting.at_once {
            _ if is_stray => Err(1),
            Some(most) if self.running.get() >= most => Err(1),
            Some(_) => Ok(()),
            None => limiter.admit(arrives),
        };
        let is_quick = admitted.is_err() && setting.refuses_quickly;
        let usual = if is_quick { QUICK_REFUSAL } else { setting.reply };
        let noise = setting.jitter * self.network.borrow_mut().random_range(-1.0..1.0);
        let hint = |seconds| setting.has_hints.then(|| Duration::from_secs(seconds));
        let reply = admitted.map_err(|seconds| Failure::Throttled(hint(seconds)));
        (reply, usual.mul_f64(1.0 + noise), limiter.quota(arrives))
    }
}

/// A bucket is announced as an LLM API does it, and a window as Envoy does.
fn quota_headers(limit: Limit, remaining: u64, reset: Duration) -> HeaderMap {
    let (suffix, reset) = match limit.counting {
        Counting::TokenBucket => ("-requests", format!("{}ms", reset.as_micros().div_ceil(1000))),
        _ => ("", whole_seconds(reset).to_string()),
    };
    let header = |(word, value): (&str, String)| {
        let name = HeaderName::try_from(format!("x-ratelimit-{word}{suffix}"));
        (name.unwrap(), value.try_into().unwrap())
    };
    let values = [
        ("limit", limit.calls.to_string()),
        ("remaining", remaining.to_string()),
        ("reset", reset),
    ];
    values.into_iter().map(header).collect()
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

    pub fn attempts(&self) -> u32 {
        self.server.setting.attempts
    }

    pub async fn call(&self, pacer: Option<&Pacer>) -> Result<(), Failure> {
        let (reply, latency, (remaining, reset)) = self.server.answer();
        if reply.is_err() && self.has_seen_a_refusal.get() {
            self.refusals.borrow_mut().push(self.server.start.elapsed().as_secs_f64());
        }
        let (running, own) = (&self.server.running, u32::from(reply.is_ok()));
        running.set(running.get() + own);
        sleep(latency).await;
        running.set(running.get() - own);
        if let Some(pacer) = pacer.filter(|_| self.server.setting.announces) {
            pacer.read_quota(&quota_headers(self.server.setting.limit, remaining, reset));
        }
        reply.inspect_err(|_| self.has_seen_a_refusal.set(true))
    }
}
