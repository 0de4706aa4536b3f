//! Wherever a guard is kept, calls share it.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use super::{
    BreakerState, Budget, Bulkhead, CircuitBreaker, Flaky, REFUSED, VirtualTime, ending,
    in_both_forms, io, retry, secs,
};

struct Client {
    breaker: CircuitBreaker,
    budget: Arc<Budget>,
    bulkheads: HashMap<&'static str, Bulkhead>,
    peak: usize,
}

impl Client {
    fn bulkhead(&self, host: &str) -> &Bulkhead {
        &self.bulkheads[host]
    }
}

in_both_forms! {
    trait Call {
        maybe_async! { fn call(&mut self, host: &str, flaky: &Flaky) -> io::Result<u32>; }
    }

    impl Call for Client {
        maybe_async! {
            #[retry(breaker = self.breaker, budget = &self.budget, bulkhead = self.bulkhead(host))]
            fn call(&mut self, host: &str, flaky: &Flaky) -> io::Result<u32> {
                let this = &mut *self;
                this.peak = this.bulkhead(host).in_use();
                flaky.call()
            }
        }
    }

    #[test]
    fn in_fields_of_a_mutable_self() {
        let mut client = Client {
            breaker: CircuitBreaker::consecutive(1, secs(30)),
            budget: Arc::new(Budget::new(5, 0.0)),
            bulkheads: [("a", Bulkhead::new(1))].into(),
            peak: 0,
        };
        assert_eq!(ending(finish!(client.call("a", &Flaky::down()))), None);
        assert_eq!((client.breaker.state(), client.budget.available(), client.peak), (BreakerState::Open, 3, 1));
    }

    #[test]
    fn a_call_keeps_the_guards_that_it_began_with() {
        type Guards = (CircuitBreaker, Budget, Bulkhead);
        maybe_async! {
            #[retry(breaker = guards.0, budget = guards.1, bulkhead = guards.2)]
            fn swaps_in_body(guards: &mut Guards, standby: &Guards) -> Option<()> {
                *guards = standby.clone();
                assert_eq!(standby.2.in_use(), 0);
                None
            }
        }
        maybe_async! {
            #[retry(breaker = guards.0, budget = guards.1, bulkhead = guards.2, on_retry = |_, _| *guards = standby.clone())]
            fn swaps_in_hook(guards: &mut Guards, standby: &Guards) -> Option<()> {
                assert_eq!(standby.2.in_use(), 0);
                None
            }
        }
        let check = |call: fn(&mut Guards, &Guards) -> Option<()>| {
            let [first, standby] = [(); 2].map(|()| (CircuitBreaker::consecutive(1, secs(30)), Budget::new(5, 0.0), Bulkhead::new(1)));
            call(&mut first.clone(), &standby);
            let states = [first, standby].map(|guards| (guards.0.state(), guards.1.available()));
            assert_eq!(states, [(BreakerState::Open, 3), (BreakerState::Closed, 5)]);
        };
        check(|guards, standby| finish!(swaps_in_body(guards, standby)));
        check(|guards, standby| finish!(swaps_in_hook(guards, standby)));
    }

    #[test]
    fn behind_statics_and_functions() {
        static SHARDS: [Budget; 2] = [const { Budget::new(5, 0.0) }; 2];
        static BREAKER: LazyLock<Arc<CircuitBreaker>> = LazyLock::new(|| Arc::new(CircuitBreaker::consecutive(1, secs(30))));
        fn breaker() -> Arc<CircuitBreaker> {
            Arc::clone(&BREAKER)
        }
        maybe_async! { #[retry(breaker = breaker(), budget = SHARDS[shard])] fn call(shard: usize) -> Option<()> { None } }
        finish!(call(1));
        assert_eq!((BREAKER.state(), SHARDS[0].available(), SHARDS[1].available()), (BreakerState::Open, 5, 3));
    }
}

#[test]
fn sync_and_async_functions_and_clones_share_one_breaker() {
    static BREAKER: CircuitBreaker = CircuitBreaker::consecutive(2, secs(30));

    #[retry(breaker = BREAKER)]
    fn blocking(flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
    #[retry(breaker = breaker)]
    async fn awaiting(breaker: CircuitBreaker, flaky: &Flaky) -> io::Result<u32> {
        flaky.call()
    }
    let (time, down) = (VirtualTime::new(), Flaky::down());
    assert_eq!(ending(time.run(|| blocking(&down))), None);
    assert_eq!(
        ending(futures::executor::block_on(time.run_async(awaiting(BREAKER.clone(), &down)))),
        None
    );
    assert_eq!(ending(time.run(|| blocking(&down))), REFUSED);
}
