//! Sync calls, on virtual time.

use std::future::ready;
use std::io;
use std::time::Duration;

use futures::FutureExt;
use futures::future::lazy;
use retry_runtime::retry;
use retry_runtime::test_util::VirtualTime;

use crate::functions::call_as_set_up;
use crate::scenario::{self, Form};
use crate::service::Service;
use crate::setup::{Guards, Setup};

macro_rules! blocking {
    ($setup:ident, $guards:ident, $service:ident, $($options:tt)*) => {{
        #[retry(
            $($options)*
            max_attempts = $setup.max_attempts,
            backoff = "fixed",
            base_delay = $setup.wait,
            max_elapsed = $setup.max_elapsed,
            breaker = $guards.breaker,
            budget = $guards.budget,
            bulkhead = $guards.bulkhead,
        )]
        fn call($setup: &Setup, $guards: &Guards, $service: &Service) -> io::Result<bool> {
            $service.answer().expect("no hang is drawn")
        }
        call($setup, $guards, $service)
    }};
}

impl Form for VirtualTime {
    const CAN_TIME_OUT: bool = false;

    fn call(
        &self,
        setup: &Setup,
        guards: &Guards,
        service: &Service,
    ) -> impl Future<Output = Option<bool>> {
        lazy(move |_| Some(call_as_set_up!(setup, guards, service, [blocking, {}]).is_ok()))
    }

    fn pass(&self, time: Duration) -> impl Future<Output = ()> {
        self.advance(time);
        ready(())
    }
}

#[test]
fn the_rules_hold_in_every_combination() {
    crate::for_each_seed(|seed| {
        let time = VirtualTime::seeded(seed);
        time.run(|| scenario::run(&time, seed).now_or_never()).unwrap();
    });
}
