//! A model of the AWS SDKs' adaptive retry mode: a token bucket whose rate follows CUBIC.
//!
//! It is at its best here. Waiters take turns, and each attempt costs one token.

use std::cell::RefCell;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};

const KEPT_AT_A_THROTTLE: f64 = 0.7;
const STEEPNESS: f64 = 0.4;

pub struct AdaptiveRate {
    start: Instant,
    turn: Mutex<()>,
    state: RefCell<State>,
}

/// Times are in seconds, and rates are for a second.
#[derive(Default)]
struct State {
    /// The time and the rate of the last throttle. Nothing is held back before the first.
    throttle: Option<(f64, f64)>,
    rate: f64,
    tokens: f64,
    refilled: f64,
    measured: f64,
    measured_at: f64,
    replies_since: f64,
}

impl AdaptiveRate {
    pub fn new() -> Self {
        let state = State { measured: 0.5, ..State::default() };
        Self { start: Instant::now(), turn: Mutex::new(()), state: state.into() }
    }

    pub async fn acquire(&self) {
        let _turn = self.turn.lock().await;
        // The rate may rise meanwhile, so no wait is long.
        while let Some(wait) = self.take_token() {
            sleep(Duration::from_secs_f64(wait.clamp(0.001, 0.25))).await;
        }
    }

    /// Gives the time until there is one, if there is none.
    fn take_token(&self) -> Option<f64> {
        let mut state = self.state.borrow_mut();
        state.throttle?;
        state.refill(self.start.elapsed().as_secs_f64());
        if state.tokens < 1.0 {
            return Some((1.0 - state.tokens) / state.rate);
        }
        state.tokens -= 1.0;
        None
    }

    pub fn update(&self, is_throttled: bool) {
        let (now, mut state) = (self.start.elapsed().as_secs_f64(), self.state.borrow_mut());
        state.measure(now);
        state.refill(now);
        if is_throttled {
            let allowed = if state.throttle.is_some() { state.rate } else { f64::INFINITY };
            state.throttle = Some((now, state.measured.min(allowed)));
        }
        let Some((then, peak)) = state.throttle else { return };
        let back_at_peak = then + (peak * (1.0 - KEPT_AT_A_THROTTLE) / STEEPNESS).cbrt();
        let cubic = peak + STEEPNESS * (now - back_at_peak).powi(3);
        state.rate = cubic.min(2.0 * state.measured).max(0.5);
    }
}

impl State {
    fn refill(&mut self, now: f64) {
        self.tokens = (self.tokens + (now - self.refilled) * self.rate).min(self.rate.max(1.0));
        self.refilled = now;
    }

    /// Replies are counted by the half second, and the newest count weighs 0.8.
    fn measure(&mut self, now: f64) {
        let half_second = (now * 2.0).floor() / 2.0;
        self.replies_since += 1.0;
        if half_second > self.measured_at {
            let newest = self.replies_since / (half_second - self.measured_at);
            self.measured = 0.8 * newest + 0.2 * self.measured;
            (self.measured_at, self.replies_since) = (half_second, 0.0);
        }
    }
}
