//! Every interleaving of the guards' concurrent steps, explored by loom.

use std::time::Duration;
use std::vec::Vec;

use loom::thread;

use super::{
    Admission, BreakerState, Budget, Bulkhead, CircuitBreaker, Health, Permit, Place, Token,
};
use crate::name::Name;

/// Runs `step` on `count` threads, each with a clone of `guard`.
fn concurrently<Guard: Clone + 'static, R: 'static>(
    count: usize,
    guard: &Guard,
    step: fn(&Guard) -> R,
) -> Vec<R> {
    let spawn = |guard: Guard| thread::spawn(move || step(&guard));
    let threads: Vec<_> = (0..count).map(|_| spawn(guard.clone())).collect();
    threads.into_iter().map(|thread| thread.join().unwrap()).collect()
}

fn admitted(breaker: &CircuitBreaker) -> Option<Permit> {
    let mut permit = Permit::new(Admission::NONE);
    permit.admit(breaker).then_some(permit)
}

fn fail(breaker: &CircuitBreaker) {
    if let Some(mut permit) = admitted(breaker) {
        permit.observe(breaker, Name::Given("model"), Health::Failing);
    }
}

/// Under a zero cool-down a probe holds its place for a second, far longer than a run takes.
fn half_open() -> CircuitBreaker {
    let breaker = CircuitBreaker::consecutive(1, Duration::ZERO);
    fail(&breaker);
    breaker
}

#[test]
fn a_half_open_breaker_admits_one_probe() {
    loom::model(|| {
        assert_eq!(concurrently(3, &half_open(), admitted).into_iter().flatten().count(), 1);
    });
}

#[test]
fn a_dropped_probe_is_replaced_by_exactly_one() {
    loom::model(|| {
        let breaker = half_open();
        let probe = admitted(&breaker).unwrap();
        let dropping = thread::spawn(move || drop(probe));
        let mut probes = concurrently(2, &breaker, admitted);
        dropping.join().unwrap();
        probes.push(admitted(&breaker));
        assert_eq!(probes.into_iter().flatten().count(), 1);
    });
}

#[test]
fn a_success_that_races_the_trip_does_not_undo_it() {
    loom::model(|| {
        let breaker = CircuitBreaker::consecutive(1, Duration::MAX);
        let (mut permit, same) = (admitted(&breaker).unwrap(), breaker.clone());
        let succeeding = thread::spawn(move || permit.report_success(&same));
        concurrently(2, &breaker, fail);
        succeeding.join().unwrap();
        assert_eq!(breaker.state(), BreakerState::Open);
    });
}

/// Two successes push the first failure out of the window, and one would not.
#[test]
fn no_success_is_lost_while_the_lock_is_held() {
    let succeed = |breaker: &CircuitBreaker| admitted(breaker).unwrap().report_success(breaker);
    loom::model(move || {
        let breaker = CircuitBreaker::failure_rate(0.6, 3, 2, Duration::MAX);
        fail(&breaker);
        let same = breaker.clone();
        let locking = thread::spawn(move || same.state());
        succeed(&breaker);
        succeed(&breaker);
        locking.join().unwrap();
        fail(&breaker);
        assert_eq!(breaker.state(), BreakerState::Closed);
    });
}

fn retry_on(budget: &Budget) -> bool {
    let mut token = Token::NONE;
    let is_paid = token.reserve(budget);
    token.spend();
    is_paid
}

#[test]
fn a_budget_is_never_overdrawn() {
    loom::model(|| {
        assert_eq!(
            concurrently(3, &Budget::new(2, 0.0), retry_on)
                .into_iter()
                .filter(|paid| *paid)
                .count(),
            2
        );
    });
}

#[test]
fn no_deposit_or_refund_is_lost() {
    loom::model(|| {
        let budget = Budget::new(4, 1.0);
        let mut unused = Token::NONE;
        assert!(retry_on(&budget) && retry_on(&budget) && unused.reserve(&budget));
        let (refunding, same) = (thread::spawn(move || drop(unused)), budget.clone());
        let depositing = thread::spawn(move || same.deposit());
        assert!(retry_on(&budget));
        refunding.join().unwrap();
        depositing.join().unwrap();
        assert_eq!(budget.available(), 2);
    });
}

#[test]
fn a_bulkhead_fills_exactly() {
    loom::model(|| {
        assert_eq!(
            concurrently(3, &Bulkhead::new(2), Place::take).into_iter().flatten().count(),
            2
        );
    });
}

#[test]
fn a_bulkhead_gets_every_place_back() {
    loom::model(|| {
        let bulkhead = Bulkhead::new(1);
        let seen = concurrently(2, &bulkhead, |bulkhead| {
            Place::take(bulkhead).map(|_place| bulkhead.in_use())
        });
        assert!(seen.contains(&Some(1)) && seen.iter().flatten().all(|in_use| *in_use == 1));
        assert_eq!(bulkhead.in_use(), 0);
    });
}
