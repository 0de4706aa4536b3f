//! Random sequences of calls, outcomes, drops and clock steps, against a simple reference model.

use std::cell::Cell;
use std::future::poll_fn;
use std::rc::Rc;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use retry_runtime::PermanentError;

use super::{
    BreakerState, Budget, Bulkhead, CircuitBreaker, Pin, Poll, VirtualTime, io, poll_once, retry,
    secs,
};

const ATTEMPTS: u32 = 3;
const COOL_DOWN: u64 = 10;
const PLACES: usize = 3;
/// The model counts tokens in halves.
const FULL_BUDGET: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Answer {
    Success,
    Transient,
    Permanent,
}

/// Lets the test hold a call in its body or its wait for as long as it likes.
#[derive(Default)]
struct Remote {
    answer: Cell<Option<Answer>>,
    wake: Cell<bool>,
    bodies: Cell<u32>,
}

struct Guards(CircuitBreaker, Budget, Bulkhead);

#[retry(
    max_attempts = ATTEMPTS,
    breaker = guards.0,
    budget = guards.1,
    bulkhead = guards.2,
    on_retry = |_, _| poll_fn(|_| if remote.wake.take() { Poll::Ready(()) } else { Poll::Pending }).await,
    backoff = "none",
)]
async fn call(guards: &Guards, remote: Rc<Remote>) -> io::Result<()> {
    remote.bodies.set(remote.bodies.get() + 1);
    match poll_fn(|_| remote.answer.take().map_or(Poll::Pending, Poll::Ready)).await {
        Answer::Success => Ok(()),
        Answer::Transient => Err(io::ErrorKind::ConnectionReset.into()),
        Answer::Permanent => Err(PermanentError::new("no").into()),
    }
}

#[derive(Default)]
struct ModelCall {
    generation: u32,
    probe: Option<u32>,
    attempts: u32,
    bodies: u32,
    running: bool,
    has_token: bool,
    last_failed: Option<bool>,
    ended: bool,
}

#[derive(Default)]
struct Model {
    now: u64,
    /// Whether a list of failures, oldest first, opens the breaker.
    trips: Option<fn(&[bool]) -> bool>,
    history: Vec<bool>,
    generation: u32,
    open_until: Option<u64>,
    probes: u32,
    probe_held_until: u64,
    half_tokens: u32,
    running: usize,
}

impl Model {
    fn state(&self) -> BreakerState {
        match self.open_until {
            None => BreakerState::Closed,
            Some(until) if self.now < until => BreakerState::Open,
            Some(_) => BreakerState::HalfOpen,
        }
    }

    fn start(&mut self) -> ModelCall {
        let mut call = ModelCall { generation: self.generation, ..ModelCall::default() };
        if self.state() == BreakerState::HalfOpen && self.now >= self.probe_held_until {
            (self.probes, self.probe_held_until) = (self.probes + 1, self.now + COOL_DOWN);
            call.probe = Some(self.probes);
        }
        self.attempt(&mut call);
        call
    }

    fn attempt(&mut self, call: &mut ModelCall) {
        if self.open_until.is_some() && call.probe.is_none() {
            return self.end(call);
        }
        call.attempts += 1;
        if self.running < PLACES {
            self.running += 1;
            (call.running, call.has_token, call.bodies) = (true, false, call.bodies + 1);
        } else if !self.may_retry(call) {
            self.end(call);
        }
    }

    fn may_retry(&self, call: &ModelCall) -> bool {
        call.attempts < ATTEMPTS && self.open_until.is_none() && call.probe.is_none()
    }

    fn answer(&mut self, call: &mut ModelCall, answer: Answer) {
        self.running -= 1;
        (call.running, call.last_failed) = (false, Some(answer == Answer::Transient));
        if answer == Answer::Transient && self.may_retry(call) && self.half_tokens >= 2 {
            self.half_tokens -= 2;
            call.has_token = true;
            return;
        }
        self.half_tokens += u32::from(answer == Answer::Success);
        self.end(call);
    }

    fn end(&mut self, call: &mut ModelCall) {
        call.ended = true;
        self.running -= usize::from(call.running);
        self.half_tokens = FULL_BUDGET.min(self.half_tokens + 2 * u32::from(call.has_token));
        match (call.last_failed, call.probe) {
            _ if call.generation != self.generation => {}
            (None, Some(probe)) if probe == self.probes => self.probe_held_until = 0,
            (None, _) => {}
            (Some(failed), Some(_)) => self.change(failed),
            (Some(failed), None) => {
                self.history.push(failed);
                if failed && self.trips.unwrap()(&self.history) {
                    self.change(true);
                }
            }
        }
    }

    fn change(&mut self, opens: bool) {
        self.open_until = opens.then_some(self.now + COOL_DOWN);
        (self.generation, self.probe_held_until) = (self.generation + 1, 0);
        self.history.clear();
    }
}

type Pending<'a> = Pin<Box<dyn Future<Output = io::Result<()>> + 'a>>;

fn compare(seed: u64, breaker: CircuitBreaker, trips: fn(&[bool]) -> bool) -> u32 {
    let (time, mut random) = (VirtualTime::new(), SmallRng::seed_from_u64(seed));
    let guards = Guards(
        breaker,
        Budget::new(FULL_BUDGET / 2, 0.5).refill_every(super::Duration::MAX),
        Bulkhead::new(PLACES),
    );
    let mut model = Model { trips: Some(trips), half_tokens: FULL_BUDGET, ..Model::default() };
    let mut calls: Vec<(ModelCall, Rc<Remote>, Pending<'_>)> = vec![];
    time.run(|| {
        for step in 0..400 {
            let chosen = random.random_range(0..calls.len().max(1));
            match (random.random_range(0..40), calls.get_mut(chosen)) {
                (0, _) => {
                    guards.0.reset();
                    model.change(false);
                }
                (1..6, _) => {
                    let seconds = random.random_range(1..=COOL_DOWN);
                    time.advance(secs(seconds));
                    model.now += seconds;
                }
                (6..9, Some(_)) => model.end(&mut calls.remove(chosen).0),
                (9..28, Some((expected, remote, _))) if expected.running => {
                    let answers = [
                        Answer::Success,
                        Answer::Permanent,
                        Answer::Transient,
                        Answer::Transient,
                        Answer::Transient,
                    ];
                    let answer = answers[random.random_range(0..answers.len())];
                    remote.answer.set(Some(answer));
                    model.answer(expected, answer);
                }
                (9..28, Some((expected, remote, _))) => {
                    remote.wake.set(true);
                    model.attempt(expected);
                }
                _ => {
                    let remote = Rc::<Remote>::default();
                    calls.push((
                        model.start(),
                        Rc::clone(&remote),
                        Box::pin(call(&guards, remote)),
                    ));
                }
            }
            calls.retain_mut(|(expected, remote, call)| {
                // A second poll takes the call past the yield of its zero wait.
                let ended = poll_once(call).is_ready() || poll_once(call).is_ready();
                assert_eq!(
                    (ended, remote.bodies.get()),
                    (expected.ended, expected.bodies),
                    "seed {seed}, step {step}"
                );
                !ended
            });
            let actual = (guards.0.state(), guards.1.available(), guards.2.in_use());
            assert_eq!(
                actual,
                (model.state(), model.half_tokens / 2, model.running),
                "seed {seed}, step {step}"
            );
        }
    });
    model.probes
}

#[test]
fn with_the_consecutive_rule() {
    let breaker = || CircuitBreaker::consecutive(2, secs(COOL_DOWN));
    let probes: u32 = (0..300)
        .map(|seed| compare(seed, breaker(), |history| history.ends_with(&[true, true])))
        .sum();
    assert!(probes > 1000, "the sequences reached only {probes} probes");
}

#[test]
fn with_the_failure_rate_rule() {
    let half_of_four = |history: &[bool]| {
        let window = &history[history.len().saturating_sub(4)..];
        window.len() >= 3 && window.iter().filter(|failed| **failed).count() * 2 >= window.len()
    };
    let breaker = || CircuitBreaker::failure_rate(0.5, 4, 3, secs(COOL_DOWN));
    let probes: u32 = (0..300).map(|seed| compare(seed, breaker(), half_of_four)).sum();
    assert!(probes > 1000, "the sequences reached only {probes} probes");
}
