//! Async calls, on tokio's paused clock.

use std::io;
use std::pin::pin;
use std::time::Duration;

use retry_runtime::retry;
use retry_tests::script::millis;
use tokio::time::{sleep, timeout};

use crate::functions::call_as_set_up;
use crate::scenario::{self, Form};
use crate::service::Service;
use crate::setup::{Guards, Setup};

macro_rules! awaiting {
    ($setup:ident, $guards:ident, $service:ident, $($options:tt)*) => {{
        #[retry(
            $($options)*
            max_attempts = $setup.max_attempts,
            backoff = "fixed",
            base_delay = $setup.wait,
            max_elapsed = $setup.max_elapsed,
            attempt_timeout = $setup.attempt_timeout,
            total_timeout = $setup.total_timeout,
            breaker = $guards.breaker,
            budget = $guards.budget,
            bulkhead = $guards.bulkhead,
        )]
        async fn call($setup: &Setup, $guards: &Guards, $service: &Service) -> io::Result<bool> {
            $service.answer_or_hang().await
        }
        Box::pin(call($setup, $guards, $service)).await
    }};
}

struct Awaiting;

impl Form for Awaiting {
    const CAN_TIME_OUT: bool = true;

    async fn call(&self, setup: &Setup, guards: &Guards, service: &Service) -> Option<bool> {
        let mut call = pin!(async {
            call_as_set_up!(setup, guards, service, [awaiting, sleep(millis(300)).await])
        });
        let ended = timeout(setup.cancel_after, &mut call).await;
        service.is_cancelled.set(ended.is_err());
        Some(ended.ok()?.is_ok())
    }

    async fn pass(&self, time: Duration) {
        sleep(time).await;
    }
}

#[test]
fn the_rules_hold_in_every_combination() {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_time().start_paused(true).build().unwrap();
    crate::for_each_seed(|seed| runtime.block_on(scenario::run(&Awaiting, seed)));
}
