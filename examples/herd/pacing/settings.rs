//! The limits and loads that a bulk job is run under.

use std::time::Duration;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use retry_tests::rate_limit::Counting::{FixedWindow, SlidingWindow, TokenBucket};
use retry_tests::rate_limit::{Counting, Limit};

#[derive(Clone, Debug)]
pub struct Setting {
    pub limit: Limit,
    /// How much of a fixed window has passed at the start, from 0 to 1.
    pub phase: f64,
    /// When the limit changes, and its calls from then on.
    pub change: Option<(Duration, u32)>,
    /// A limit on the calls that run at once, in place of the one on their rate.
    pub at_once: Option<u32>,
    pub has_hints: bool,
    /// Whether each reply says what remains of the limit.
    pub announces: bool,
    pub jobs: u32,
    pub attempts: u32,
    pub workers: usize,
    /// The mean time of a reply, and the share by which it varies either way.
    pub reply: Duration,
    pub jitter: f64,
    pub refuses_quickly: bool,
    /// The share of requests that are refused whatever their rate.
    pub strays: f64,
    pub seed: u64,
}

impl Setting {
    /// 1,000 jobs of five attempts, with `Retry-After`, 100 workers, and replies of about 200 ms.
    pub fn new(counting: Counting, calls: u32, seconds: f64) -> Self {
        Self {
            limit: Limit { counting, calls, period: Duration::from_secs_f64(seconds) },
            phase: 0.0,
            change: None,
            at_once: None,
            has_hints: true,
            announces: false,
            jobs: 1000,
            attempts: 5,
            workers: 100,
            reply: Duration::from_millis(200),
            jitter: 0.2,
            refuses_quickly: false,
            strays: 0.0,
            seed: 0,
        }
    }

    /// From one call in 5 s to 100 a second, with 30 to 1,000 workers and replies of 50 ms to 2 s.
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "small counts")]
    pub fn random(seed: u64) -> Self {
        let random = &mut SmallRng::seed_from_u64(seed);
        loop {
            let mut between = |low: f64, high: f64| low * (high / low).powf(random.random());
            let (rate, burst) = (between(0.2, 100.0), between(1.0, 300.0).round());
            let (reply, workers) = (between(0.05, 2.0), between(30.0, 1000.0));
            let counting = *[FixedWindow, SlidingWindow, TokenBucket].choose(random).unwrap();
            let window = *[1.0, 1.0, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0].choose(random).unwrap();
            let (calls, seconds) = match counting {
                TokenBucket => (burst, burst / rate),
                _ => ((rate * window).ceil(), window),
            };
            // The limit must be reached, and too few workers would be a limit of their own.
            if calls <= 600.0 && workers >= 1.5 * reply * calls / seconds {
                return Self {
                    phase: random.random(),
                    has_hints: random.random(),
                    workers: workers as usize,
                    reply: Duration::from_secs_f64(reply),
                    jitter: random.random_range(0.0..0.5),
                    refuses_quickly: random.random_bool(0.3),
                    seed,
                    ..Self::new(counting, calls as u32, seconds)
                };
            }
        }
    }

    /// The requests that are in flight at the limit's rate.
    pub fn in_flight(&self) -> f64 {
        self.limit.rate() * self.reply.as_secs_f64()
    }

    /// Limits the calls at once, to those that are in flight at this one's rate.
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "small counts")]
    pub fn limiting_calls_at_once(self) -> Self {
        let calls = self.in_flight().ceil() as u32;
        Self {
            at_once: Some(calls),
            limit: Limit { calls, period: self.reply, ..self.limit },
            ..self
        }
    }

    pub fn limit_at(&self, time: Duration) -> Limit {
        let changed = self.change.filter(|(at, _)| *at <= time);
        Limit { calls: changed.map_or(self.limit.calls, |(_, calls)| calls), ..self.limit }
    }

    /// How long `jobs` take at the limit's rate.
    pub fn least_seconds(&self, jobs: u32) -> f64 {
        let before = self.change.map_or(0.0, |(at, _)| at.as_secs_f64());
        let left = f64::from(jobs) - before * self.limit.rate();
        before + left / self.limit_at(Duration::MAX).rate()
    }
}
