//! Retrying every request of a client, as a tower layer or a reqwest middleware.

mod exchange;
mod headers;
mod hosts;
#[cfg(feature = "tower")]
mod layer;
mod recording;
mod recycled;
mod reply;
#[cfg(feature = "tower")]
mod request_body;
#[cfg(all(feature = "reqwest-middleware", not(target_family = "wasm")))]
mod reqwest;
mod timeout;
#[cfg(all(feature = "reqwest-middleware", not(target_family = "wasm")))]
mod url;
#[cfg(all(feature = "reqwest-middleware", not(target_family = "wasm")))]
mod witness;

use std::sync::Arc;
use std::time::Duration;

use headers::KeptHeaders;
use hosts::Budgets;
#[cfg(feature = "tower")]
pub use {
    layer::{HttpRetryFuture, HttpRetryService},
    request_body::RequestBody,
};

use crate::backoff::Policy;
use crate::guards::{Budget, CircuitBreaker, Hedge, PerKey};

/// Retries every request of an HTTP or gRPC client. It is a tower `Layer` with the feature `tower`,
/// and a reqwest `Middleware` with the feature `reqwest-middleware`.
///
/// A request with an idempotent method or an `Idempotency-Key` is retried as under
/// [`TransientError`](crate::TransientError), and any other as under
/// [`NotApplied`](crate::NotApplied). The last response is returned as it came, whatever its status.
///
/// Each host and port has guards of its own, which clones of this share.
///
/// ```
/// use retry_runtime::{Policy, http::HttpRetry};
///
/// let retry = HttpRetry::new(Policy::new().max_attempts(5));
/// # #[cfg(feature = "reqwest-middleware")]
/// let with_retries = |client| reqwest_middleware::ClientBuilder::new(client).with(retry).build();
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct HttpRetry(Arc<Config>);

#[derive(Clone, Debug)]
struct Config {
    policy: Policy,
    name: &'static str,
    is_all_idempotent: bool,
    max_kept_bytes: usize,
    attempt_timeout: Option<Duration>,
    budgets: Budgets,
    breakers: Option<PerKey<CircuitBreaker>>,
    hedges: Option<PerKey<Hedge>>,
}

impl HttpRetry {
    /// Retries by `policy`, within a [`Budget::standard`] for each host.
    pub fn new(policy: Policy) -> Self {
        Self(Arc::new(Config {
            policy,
            name: "http",
            is_all_idempotent: false,
            max_kept_bytes: 64 * 1024,
            attempt_timeout: None,
            budgets: Budgets::standard(),
            breakers: None,
            hedges: None,
        }))
    }

    fn with(mut self, change: impl FnOnce(&mut Config)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// Declares every request safe to repeat, whatever its method. A gRPC call is always a `POST`,
    /// so without this it is retried only when it is known not to have been applied.
    pub fn idempotent(self) -> Self {
        self.with(|config| config.is_all_idempotent = true)
    }

    /// Sets the label in events and metrics, which is `http` by default.
    pub fn name(self, name: &'static str) -> Self {
        self.with(|config| config.name = name)
    }

    /// Gives each host a budget with these settings. To read the budgets or share them, pass a
    /// [`PerKey`], whose keys are then strings such as `"example.com:443"`.
    pub fn budget(self, budget: impl Into<PerKey<Budget>>) -> Self {
        self.with(|config| config.budgets = Budgets::Given(budget.into()))
    }

    /// Leaves the policy as the only limit on retries.
    pub fn no_budget(self) -> Self {
        self.with(|config| config.budgets = Budgets::None)
    }

    /// Gives each host a breaker with these settings, or takes it from a [`PerKey`]. A request that
    /// it refuses fails with [`RetryError::CircuitOpen`](crate::RetryError::CircuitOpen).
    pub fn breaker(self, breaker: impl Into<PerKey<CircuitBreaker>>) -> Self {
        self.with(|config| config.breakers = Some(breaker.into()))
    }

    /// Gives each host a hedge with these settings, or takes it from a [`PerKey`]. Only a request
    /// that is idempotent gets a second copy.
    pub fn hedge(self, hedge: impl Into<PerKey<Hedge>>) -> Self {
        self.with(|config| config.hedges = Some(hedge.into()))
    }

    /// Cancels an attempt whose response has not begun after this long. If it was the last, the
    /// request fails with [`RetryError::TimedOut`](crate::RetryError::TimedOut).
    pub fn attempt_timeout(self, limit: impl Into<Option<Duration>>) -> Self {
        self.with(|config| config.attempt_timeout = limit.into())
    }

    /// Sets how much of a streamed body is kept to be sent again, which is 64 KiB by default. Once
    /// more than that has been sent, the request is not retried.
    pub fn max_kept_bytes(self, limit: usize) -> Self {
        self.with(|config| config.max_kept_bytes = limit)
    }
}

impl Default for HttpRetry {
    fn default() -> Self {
        Self::new(Policy::new())
    }
}

impl Config {
    #[inline]
    fn is_safe_to_repeat(&self, method: &http::Method, headers: &KeptHeaders) -> bool {
        self.is_idempotent(method) || headers.has_idempotency_key()
    }

    #[inline]
    fn is_idempotent(&self, method: &http::Method) -> bool {
        self.is_all_idempotent || method.is_idempotent()
    }
}
