use std::hash::Hash;
use std::sync::{Arc, Barrier};

use retry_runtime::{Keyed, PerKey};

use super::{
    BreakerState, Budget, Bulkhead, CircuitBreaker, Flaky, REFUSED, VirtualTime, begin, ending,
    in_both_forms, io, retry, secs,
};

fn breakers() -> PerKey<CircuitBreaker> {
    PerKey::new(|| CircuitBreaker::consecutive(1, secs(30)))
}

/// Asks for `count` keys that nothing else uses.
macro_rules! flood {
    ($guards:expr, $count:expr) => {
        (0..$count).for_each(|key: u32| drop($guards.get(("flood", key))))
    };
}

in_both_forms! {
    maybe_async! {
        #[retry(breaker = breakers.get(host))]
        fn call(breakers: &PerKey<CircuitBreaker>, host: &str, flaky: &Flaky) -> io::Result<u32> { flaky.call() }
    }

    #[test]
    fn a_dead_host_leaves_the_guards_of_another_alone() {
        static BREAKERS: PerKey<CircuitBreaker> = PerKey::new(|| CircuitBreaker::consecutive(2, secs(30)));
        static BUDGETS: PerKey<Budget> = PerKey::new(|| Budget::new(2, 0.0));
        static BULKHEADS: PerKey<Bulkhead> = PerKey::new(|| Bulkhead::new(1));
        maybe_async! {
            #[retry(breaker = BREAKERS.get(host), budget = BUDGETS.get((host, port)), bulkhead = BULKHEADS.get(host))]
            fn guarded(host: &str, port: u16, flaky: &Flaky) -> io::Result<u32> { flaky.call() }
        }
        let (time, down) = (VirtualTime::new(), Flaky::down());
        let endings = [(); 3].map(|()| ending(finish_on!(time, guarded("dead", 80, &down))));
        assert_eq!((endings, down.calls()), ([None, None, REFUSED], 4));
        assert_eq!(finish_on!(time, guarded("alive", 80, &Flaky::failing(2))).unwrap(), 3);
        assert_eq!(time.run(|| BREAKERS.get(String::from("dead")).state()), BreakerState::Open);
    }

    #[test]
    fn keys_share_no_state_even_if_the_closure_clones_one_guard() {
        let model = CircuitBreaker::consecutive(1, secs(30));
        let (time, breakers) = (VirtualTime::new(), PerKey::from_fn(move || model.clone()));
        assert!(finish_on!(time, call(&breakers.clone(), "dead", &Flaky::down())).is_err());
        assert_eq!(ending(finish_on!(time, call(&breakers, "dead", &Flaky::failing(0)))), REFUSED);
        assert!(finish_on!(time, call(&breakers, "alive", &Flaky::failing(0))).is_ok());
    }

    #[test]
    fn open_breakers_outlast_healthy_ones_but_not_the_limit() {
        let (time, breakers) = (VirtualTime::new(), breakers().max_keys(16));
        let is_refused = |host: u32| {
            ending(finish_on!(time, call(&breakers, &host.to_string(), &Flaky::down()))) == REFUSED
        };
        assert!(!(0..14).any(is_refused));
        time.run(|| flood!(breakers, 1000));
        assert!((0..14).all(is_refused));
        assert!((14..100).all(|host| !is_refused(host) && breakers.key_count() <= 16));
    }

    #[test]
    fn a_drained_budget_outlasts_full_ones() {
        maybe_async! {
            #[retry(budget = budgets.get("dead"), backoff = "none")]
            fn dead(budgets: &PerKey<Budget>, flaky: &Flaky) -> io::Result<u32> { flaky.call() }
        }
        let (time, budgets) = (VirtualTime::new(), PerKey::new(Budget::standard).max_keys(4));
        assert!(finish_on!(time, dead(&budgets, &Flaky::down())).is_err());
        time.run(|| {
            flood!(budgets, 100);
            assert_eq!(budgets.get("dead").available(), 8);
        });
    }
}

#[test]
fn a_bulkhead_in_use_keeps_its_limit() {
    #[retry(bulkhead = bulkhead)]
    async fn hangs(bulkhead: Bulkhead) -> io::Result<()> {
        std::future::pending().await
    }
    let bulkheads = PerKey::new(|| Bulkhead::new(1)).max_keys(4);
    let _running = begin(hangs(Bulkhead::clone(&bulkheads.get("busy"))));
    let held = bulkheads.get("held");
    flood!(bulkheads, 100);
    assert_eq!(bulkheads.get("busy").in_use(), 1);
    assert!(Arc::ptr_eq(&held, &bulkheads.get("held")));
}

#[test]
fn among_healthy_guards_the_longest_unused_goes() {
    let breakers = breakers().max_keys(8);
    let [busy, idle] = ["busy", "idle"].map(|key| Arc::downgrade(&breakers.get(key)));
    for key in 0..100 {
        drop((breakers.get(key), breakers.get("busy")));
    }
    assert_eq!((busy.strong_count(), idle.strong_count()), (1, 0));
}

#[test]
fn a_million_keys_of_any_length_stay_within_the_bound() {
    let (breakers, long) = (breakers(), "x".repeat(100_000));
    let memory = allocation_counter::measure(|| {
        flood!(breakers, 1_000_000);
        (0..100).for_each(|length| drop(breakers.get(&long[length..])));
    });
    assert!((8750..=10_000).contains(&breakers.key_count()), "{breakers:?}");
    assert!(memory.bytes_max < 3_000_000, "{memory:?}");
}

#[test]
fn threads_that_race_for_a_new_key_get_one_guard() {
    let (breakers, start) = (breakers(), Barrier::new(2));
    let get_all = || {
        start.wait();
        (0..2000).map(|key| breakers.get(key)).collect::<Vec<_>>()
    };
    let (theirs, ours) = std::thread::scope(|scope| {
        let other = scope.spawn(get_all);
        let ours = get_all();
        (other.join().unwrap(), ours)
    });
    assert!(ours.iter().zip(&theirs).all(|(ours, theirs)| Arc::ptr_eq(ours, theirs)));
    assert_eq!(breakers.key_count(), 2000);
}

fn share_a_guard<Guard: Keyed>(guards: &PerKey<Guard>, one: impl Hash, other: impl Hash) -> bool {
    Arc::ptr_eq(&guards.get(one), &guards.get(other))
}

#[test]
fn an_integer_is_one_key_whatever_its_type() {
    let guards = breakers();
    assert!(share_a_guard(&guards, 80, 80_u16));
    assert!(share_a_guard(&guards, 80_usize, 80_u128));
    assert!(share_a_guard(&guards, -1_i8, -1_i64));
    assert!(share_a_guard(&guards, ("host", 80), (String::from("host"), 80_u16)));
}

#[test]
fn keys_with_the_same_bytes_and_other_values_stay_apart() {
    let guards = breakers();
    assert!(!share_a_guard(&guards, -1_i8, 255_u8));
    assert!(!share_a_guard(&guards, -1_i64, u64::MAX));
    assert!(!share_a_guard(&guards, (1_u8, 0_u8), 1_u16));
    assert!(!share_a_guard(&guards, ("a\0", "b"), ("a", "\0b")));
}

#[test]
fn a_limit_of_zero_holds_one() {
    let breakers = breakers().max_keys(0);
    flood!(breakers, 3);
    assert_eq!(breakers.key_count(), 1);
}
