//! A run of calls through one set of guards, and what must hold after each.

use std::panic::{AssertUnwindSafe, resume_unwind};
use std::time::Duration;

use futures::FutureExt;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use retry_runtime::{BreakerState, Budget, Bulkhead, CircuitBreaker, retry};

use crate::service::{Planned, Reply, Service};
use crate::setup::{COOL_DOWN, Extras, Filter, Guards, Setup, pick};

pub trait Form {
    const CAN_TIME_OUT: bool;

    /// Whether the call succeeded, or `None` if it was cancelled.
    async fn call(&self, setup: &Setup, guards: &Guards, service: &Service) -> Option<bool>;

    async fn pass(&self, time: Duration);
}

pub async fn run<F: Form>(form: &F, seed: u64) {
    let random = &mut SmallRng::seed_from_u64(seed);
    let guards = Guards::draw(random);
    let mut breaker = BreakerModel { state: BreakerState::Closed, failures: 0 };
    for _ in 0..10 {
        if pick(random, &[true, false]) {
            form.pass(COOL_DOWN).await;
            breaker.cool_down();
        }
        let setup = Setup::draw(random, F::CAN_TIME_OUT);
        let service = Service::following(draw_script::<F>(random, &setup));
        let is_full = guards.bulkhead.is_some() && pick(random, &[0, 1, 2, 3, 4, 5]) == 0;
        let mut occupant = is_full.then(|| Box::pin(occupy(guards.bulkhead.as_ref())));
        assert_eq!(occupant.as_mut().and_then(FutureExt::now_or_never), None);

        let tokens = guards.budget.as_ref().map(Budget::available);
        let ended =
            match AssertUnwindSafe(form.call(&setup, &guards, &service)).catch_unwind().await {
                Ok(ended) => ended,
                Err(panic) if panic.is::<Planned>() => None,
                Err(panic) => resume_unwind(panic),
            };
        drop(occupant);

        let served = service.served.take();
        let case = format!("seed {seed}: {served:?} gave {ended:?} under {setup:?} {guards:?}");
        let is_admitted = setup.has_time() && !is_full && breaker.state != BreakerState::Open;
        assert_eq!(!served.is_empty(), is_admitted, "{case}");
        let is_unhindered = breaker.state == BreakerState::Closed
            && tokens.is_none_or(|tokens| tokens >= setup.max_attempts)
            && setup.max_elapsed.or(setup.total_timeout).is_none();
        check_attempts(&setup, &served, ended.is_some() && is_unhindered, &case);

        if let Some(has_succeeded) = ended {
            assert_eq!(has_succeeded, served.last() == Some(&Reply::Done), "{case}");
            let gives_up = setup.extras == Extras::UntilAndHooks && !has_succeeded;
            assert_eq!(service.give_ups.get(), u32::from(gives_up), "{case}");
        }
        if let Some(real) = &guards.breaker {
            breaker.hear(setup.filter, &served, guards.failures_to_open, &case);
            assert_eq!(real.state(), breaker.state, "{case}");
        }
        let paid = served.iter().rev().skip(1).filter(|reply| **reply != Reply::NotReady).count();
        let left = tokens.map(|tokens| tokens.checked_sub(paid.try_into().unwrap()).expect(&case));
        assert_eq!(guards.budget.as_ref().map(Budget::available), left, "{case}");
        assert_eq!(guards.bulkhead.as_ref().map_or(0, Bulkhead::in_use), 0, "{case}");
    }
    check_recovery(form, random, &guards, seed).await;
}

fn draw_script<F: Form>(random: &mut SmallRng, setup: &Setup) -> Vec<Reply> {
    use Reply::{Abandoned, Denied, Done, Hang, NotReady, Refused, Reset, Strange};

    let mut replies =
        vec![Done, Refused, Refused, Refused, Reset, Reset, Denied, Strange, Abandoned];
    replies.extend([NotReady; 3].iter().filter(|_| setup.extras != Extras::Nothing));
    replies.extend([Hang; 3].iter().filter(|_| F::CAN_TIME_OUT));
    (0..setup.max_attempts).map(|_| pick(random, &replies)).collect()
}

#[retry(bulkhead = bulkhead)]
async fn occupy(bulkhead: Option<&Bulkhead>) -> Option<()> {
    std::future::pending().await
}

fn check_attempts(setup: &Setup, served: &[Reply], ran_its_course: bool, case: &str) {
    let Some((last, earlier)) = served.split_last() else { return };
    assert!(earlier.iter().all(|reply| setup.filter.retries(*reply)), "repeated: {case}");
    if ran_its_course && setup.filter.retries(*last) {
        assert_eq!(served.len(), setup.max_attempts as usize, "not retried: {case}");
    }
}

async fn check_recovery<F: Form>(form: &F, random: &mut SmallRng, guards: &Guards, seed: u64) {
    form.pass(COOL_DOWN).await;
    let mut setups = std::iter::repeat_with(|| Setup::draw(random, F::CAN_TIME_OUT));
    let (setup, well) =
        (setups.find(Setup::has_time).unwrap(), Service::following(vec![Reply::Done]));
    assert_eq!(form.call(&setup, guards, &well).await, Some(true), "seed {seed}");
    let state = guards.breaker.as_ref().map_or(BreakerState::Closed, CircuitBreaker::state);
    assert_eq!(state, BreakerState::Closed, "seed {seed}");
}

/// The manual's account of a `consecutive` breaker.
struct BreakerModel {
    state: BreakerState,
    failures: u32,
}

impl BreakerModel {
    fn cool_down(&mut self) {
        if self.state == BreakerState::Open {
            self.state = BreakerState::HalfOpen;
        }
    }

    fn hear(&mut self, filter: Filter, mut served: &[Reply], failures_to_open: u32, case: &str) {
        if let (BreakerState::HalfOpen, [probe, rest @ ..]) = (self.state, served) {
            match is_failure(filter, *probe) {
                Some(false) => (self.state, self.failures) = (BreakerState::Closed, 0),
                Some(true) => self.state = BreakerState::Open,
                None => {}
            }
            assert!(self.state == BreakerState::Closed || rest.is_empty(), "probed twice: {case}");
            served = rest;
        }
        if let Some(has_failed) = served.iter().rev().find_map(|reply| is_failure(filter, *reply)) {
            self.failures = if has_failed { self.failures + 1 } else { 0 };
            if self.failures == failures_to_open {
                self.state = BreakerState::Open;
            }
        }
    }
}

/// `None` for a reply that says nothing of the service's health.
fn is_failure(filter: Filter, reply: Reply) -> Option<bool> {
    match (reply, filter) {
        (Reply::Done | Reply::NotReady, _) => Some(false),
        (Reply::Refused | Reply::Reset | Reply::Hang, _) => Some(true),
        (Reply::Abandoned, _) | (Reply::Strange, Filter::Transient | Filter::NotApplied) => None,
        (Reply::Denied | Reply::Strange, _) => Some(filter.retries(reply)),
    }
}
