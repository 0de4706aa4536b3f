//! Every interleaving of a pacer's concurrent steps, explored by loom.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::task::{Wake, Waker};
use std::time::Duration;

use loom::thread;

use super::{Pacer, Refusal, Request, Sent, Turn, Waiter};
use crate::clock::Moment;
use crate::name::Name;

const NAME: Name = Name::Given("model");
const REQUEST: Request = Request {
    cost: 1,
    failures: 0,
    is_last: false,
    limit: Moment::NEVER,
    longest_hint: Duration::from_secs(60),
};

#[derive(Default)]
struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, SeqCst);
    }
}

struct Caller {
    waiter: Waiter,
    woken: Arc<Woken>,
}

impl Caller {
    fn of(pacer: &Pacer) -> Self {
        Self { waiter: pacer.join(NAME, REQUEST), woken: Arc::default() }
    }

    fn poll(&mut self, now: Moment) -> Turn {
        self.waiter.poll(now, &Waker::from(Arc::clone(&self.woken)))
    }

    /// Whether it has been woken, or its last poll told it to come for the turn itself.
    fn knows_it_is_first(&self, last: &Turn) -> bool {
        self.woken.0.load(SeqCst) || matches!(last, Turn::Wait { is_first: true, .. })
    }
}

fn at(second: u64) -> Moment {
    static START: std::sync::OnceLock<Moment> = std::sync::OnceLock::new();
    START.get_or_init(Moment::now).after(Duration::from_secs(second))
}

/// A pacer with a turn each second, whose first has been taken, and a caller that waits for the next.
fn with_a_waiter() -> (Pacer, Caller) {
    let pacer = Pacer::at_most(1, Duration::from_secs(1));
    assert!(pacer.try_turn(NAME, REQUEST, at(0)).is_some());
    let mut first = Caller::of(&pacer);
    assert!(matches!(first.poll(at(0)), Turn::Wait { is_first: true, .. }));
    (pacer, first)
}

fn throttle(pacer: &Pacer, seconds: u64) {
    let (sent, hint) = (Sent::unpaced(at(0), 1), Some(Duration::from_secs(seconds)));
    let (at, failures, is_throttled, is_last, is_quiet) = (at(0), 1, true, false, true);
    pacer.refused(NAME, Refusal { sent, at, is_throttled, hint, failures, is_last, is_quiet });
}

#[test]
fn a_turn_goes_to_one_caller() {
    loom::model(|| {
        let pacer = Pacer::at_most(1, Duration::from_secs(1));
        let threads = [(); 3].map(|()| {
            let pacer = pacer.clone();
            thread::spawn(move || pacer.try_turn(NAME, REQUEST, at(0)).is_some())
        });
        assert_eq!(threads.map(|it| it.join().unwrap()).iter().filter(|went| **went).count(), 1);
    });
}

#[test]
fn a_newcomer_does_not_pass_a_waiter() {
    loom::model(|| {
        let (pacer, mut first) = with_a_waiter();
        let newcomer = thread::spawn(move || pacer.try_turn(NAME, REQUEST, at(1)).is_some());
        assert!(matches!(first.poll(at(1)), Turn::Go(_)));
        assert!(!newcomer.join().unwrap());
    });
}

#[test]
fn a_cancelled_waiter_hands_on_its_turn() {
    loom::model(|| {
        let (pacer, first) = with_a_waiter();
        let cancelling = thread::spawn(move || drop(first));
        let mut second = Caller::of(&pacer);
        let told = second.poll(at(0));
        cancelling.join().unwrap();
        assert!(second.knows_it_is_first(&told));
        assert!(matches!(second.poll(at(1)), Turn::Go(_)));
    });
}

#[test]
fn a_turn_that_races_a_cancellation_still_wakes_the_next() {
    loom::model(|| {
        let (pacer, mut first) = with_a_waiter();
        let (mut second, mut third) = (Caller::of(&pacer), Caller::of(&pacer));
        second.poll(at(0));
        let going = thread::spawn(move || matches!(first.poll(at(1)), Turn::Go(_)));
        let cancelling = thread::spawn(move || drop(second));
        let told = third.poll(at(0));
        assert!(going.join().unwrap());
        cancelling.join().unwrap();
        assert!(third.knows_it_is_first(&told));
        assert!(matches!(third.poll(at(2)), Turn::Go(_)));
        assert_eq!(pacer.waiting(), 0);
    });
}

#[test]
fn a_long_hint_reaches_a_waiter_that_joins_meanwhile() {
    loom::model(|| {
        let (pacer, _first) = with_a_waiter();
        let mut second = Caller::of(&pacer);
        let throttling = thread::spawn(move || throttle(&pacer, 3600));
        let told = second.poll(at(0));
        throttling.join().unwrap();
        assert!(matches!(told, Turn::HintTooLong) || second.woken.0.load(SeqCst));
    });
}

#[test]
fn letting_go_does_not_lose_a_throttle() {
    loom::model(|| {
        let pacer = Pacer::new();
        throttle(&pacer, 2);
        let same = pacer.clone();
        let letting_go = thread::spawn(move || same.try_turn(NAME, REQUEST, at(200)).is_some());
        throttle(&pacer, 300);
        letting_go.join().unwrap();
        assert!(pacer.try_turn(NAME, REQUEST, at(201)).is_none());
    });
}

#[test]
fn a_raised_ceiling_reaches_a_waiter_that_joins_meanwhile() {
    loom::model(|| {
        let pacer = Pacer::at_most(1, Duration::from_secs(3600));
        assert!(pacer.try_turn(NAME, REQUEST, at(0)).is_some());
        let mut first = Caller::of(&pacer);
        let reloading = thread::spawn(move || pacer.follow_ceiling_of(&Pacer::new()));
        let told = first.poll(at(0));
        reloading.join().unwrap();
        assert!(matches!(told, Turn::Go(_)) || first.woken.0.load(SeqCst));
    });
}
