//! `HttpRetry` around real clients, against real servers on loopback. The tests assert what the
//! server received.
#![cfg(feature = "middleware")]
#![cfg_attr(not(feature = "virtual-time"), allow(dead_code))]

mod bodies;
mod client;
mod connections;
mod extensions;
#[cfg(feature = "virtual-time")]
mod grpc;
#[cfg(feature = "virtual-time")]
mod guards;
mod heads;
mod hedging;
#[cfg(feature = "virtual-time")]
mod hooks;
#[cfg(feature = "virtual-time")]
mod later_middleware;
#[cfg(feature = "virtual-time")]
mod nesting;
mod readiness;
#[cfg(feature = "virtual-time")]
mod redirects;
#[cfg(feature = "virtual-time")]
mod requests;
mod safety;
mod server;
#[cfg(feature = "virtual-time")]
mod settings;

use retry_runtime::http::HttpRetry;
use retry_runtime::{Backoff, Policy};

type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Three attempts, with no wait between them.
fn at_once() -> HttpRetry {
    HttpRetry::new(Policy::new().backoff(Backoff::None))
}

/// Retries until the server is back.
fn patient() -> HttpRetry {
    let policy = Policy::new().max_attempts(1000).backoff(Backoff::Fixed);
    HttpRetry::new(policy.base_delay(retry_tests::script::millis(30)))
}
