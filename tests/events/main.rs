//! What an operator sees.
//!
//! The limit on loud events is for each function, across the process. So no two tests that read a
//! log may make the same function fail.
#![cfg(feature = "virtual-time")]

#[cfg(feature = "metrics")]
mod meters;
mod tracing_events;
mod volume;

use std::io;

use retry_runtime::test_util::VirtualTime;
use retry_runtime::{Budget, CircuitBreaker, retry};
use retry_tests::script::{Flaky, secs};

const SECRET: &str = "hunter2";

/// Gives a module a `login` of its own.
macro_rules! define_login {
    () => {
        /// Fails with an error that holds its argument.
        #[retry(name = "login", backoff = "fixed", base_delay = "2s", breaker = breaker)]
        fn login(breaker: &CircuitBreaker, flaky: &Flaky, password: &str) -> io::Result<u32> {
            flaky.call_or(|| {
                io::Error::new(io::ErrorKind::TimedOut, format!("no reply to {password}"))
            })
        }

        /// Opens a breaker, is refused by it, and closes it again.
        fn ride_out_an_outage(breaker: &CircuitBreaker) {
            let (time, flaky) = (VirtualTime::new(), Flaky::failing(3));
            time.run(|| {
                assert!(login(breaker, &flaky, SECRET).unwrap_err().to_string().contains(SECRET));
                assert!(login(breaker, &flaky, SECRET).is_err());
                time.advance(secs(30));
                assert!(login(breaker, &flaky, SECRET).is_ok());
            });
        }
    };
}
use define_login;
