//! Retrying every request of a client, as a tower layer or a reqwest middleware.

#[cfg(feature = "tower")]
#[cfg_attr(
    not(all(feature = "hyper", not(target_family = "wasm"))),
    path = "connections_absent.rs"
)]
mod connections;
mod drain;
mod exchange;
mod grpc;
mod hooks;
mod hosts;
#[cfg(feature = "tower")]
mod layer;
#[cfg(feature = "tower")]
mod local;
mod recording;
mod request;
#[cfg(feature = "tower")]
mod request_body;
#[cfg(all(feature = "reqwest-middleware", not(target_family = "wasm")))]
mod reqwest;
mod transport;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub use hooks::{Attempts, Exchange, Idempotent};
use hooks::{Filter, Hook};
use hosts::Hosts;
#[cfg(feature = "tower")]
pub use {layer::HttpRetryService, local::Local, request_body::RequestBody};

use super::{lock, safety};
use crate::classify::Verdict;
use crate::engine::Attempt;
use crate::guards::{Budget, Bulkhead, CircuitBreaker, Hedge, Pacer, PerKey};
use crate::shared_settings::Retry;

/// Retries every request of an HTTP or gRPC client. It is a tower `Layer` with the feature `tower`,
/// and a reqwest `Middleware` with the feature `reqwest-middleware`.
///
/// A request with an idempotent method or an `Idempotency-Key` is retried as under
/// [`TransientError`](crate::TransientError). Any other, and a conditional write with no key, is
/// retried as under [`NotApplied`](crate::NotApplied), which over reqwest needs `for_client`.
/// The last response is returned as it came, whatever its status.
///
/// A [`Policy`](crate::Policy) in a request's extensions replaces this one's for that request, and
/// [`Idempotent`] there marks it as safe to repeat.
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
#[derive(Clone)]
#[must_use]
pub struct HttpRetry(Arc<Config>);

#[derive(Clone)]
struct Config {
    retry: Retry,
    /// This and `attempt_timeout` override the `Retry`'s.
    name: Option<&'static str>,
    is_all_idempotent: bool,
    max_kept_bytes: usize,
    attempt_timeout: Option<Duration>,
    hosts: Hosts,
    /// A timeout beneath the middleware is unknown to it until one has struck.
    has_timed_out: Arc<AtomicBool>,
    #[cfg(all(feature = "reqwest-middleware", not(target_family = "wasm")))]
    redirects: Option<Arc<super::write::redirects::Redirects>>,
    filter: Option<Filter>,
    on_retry: Option<Hook>,
    on_give_up: Option<Hook>,
}

impl HttpRetry {
    /// Retries by a [`Retry`] or a [`Policy`](crate::Policy). The `Retry`'s guards are patterns for
    /// each host's, and its `reload` and `stop` reach every client that has this. The methods below
    /// override it.
    pub fn new(retry: impl Into<Retry>) -> Self {
        Self(Arc::new(Config {
            retry: retry.into(),
            name: None,
            is_all_idempotent: false,
            max_kept_bytes: 64 * 1024,
            attempt_timeout: None,
            hosts: Hosts::new(),
            has_timed_out: Arc::default(),
            #[cfg(all(feature = "reqwest-middleware", not(target_family = "wasm")))]
            redirects: None,
            filter: None,
            on_retry: None,
            on_give_up: None,
        }))
    }

    fn with(mut self, change: impl FnOnce(&mut Config)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// Counts every method as idempotent. A gRPC call is always a `POST`, so without this it is
    /// retried only when it is known not to have been applied.
    pub fn idempotent(self) -> Self {
        self.with(|config| config.is_all_idempotent = true)
    }

    /// Sets the label in events and metrics, which is `http` by default.
    pub fn name(self, name: &'static str) -> Self {
        self.with(|config| config.name = Some(name))
    }

    /// Gives each host a budget with these settings. To read the budgets or share them, pass a
    /// [`PerKey`], whose keys are then strings such as `"example.com:443"`.
    pub fn budget(self, budget: impl Into<PerKey<Budget>>) -> Self {
        self.with(|config| config.hosts.budgets.given = Some(budget.into()))
    }

    /// Gives each host a breaker with these settings, or takes it from a [`PerKey`]. A request that
    /// it refuses fails with [`RetryError::CircuitOpen`](crate::RetryError::CircuitOpen).
    pub fn breaker(self, breaker: impl Into<PerKey<CircuitBreaker>>) -> Self {
        self.with(|config| config.hosts.breakers.given = Some(breaker.into()))
    }

    /// Gives each host a bulkhead with these settings, or takes it from a [`PerKey`]. An attempt
    /// holds its place until the response's head has come.
    pub fn bulkhead(self, bulkhead: impl Into<PerKey<Bulkhead>>) -> Self {
        self.with(|config| config.hosts.bulkheads.given = Some(bulkhead.into()))
    }

    /// Gives each host a pacer with these settings, or takes it from a [`PerKey`]. A host's 429s
    /// then slow all the requests to it.
    pub fn pacer(self, pacer: impl Into<PerKey<Pacer>>) -> Self {
        self.with(|config| config.hosts.pacers.given = Some(pacer.into()))
    }

    /// Gives each host a hedge with these settings, or takes it from a [`PerKey`]. Only a request
    /// that is idempotent gets a second copy.
    pub fn hedge(self, hedge: impl Into<PerKey<Hedge>>) -> Self {
        self.with(|config| config.hosts.hedges = Some(hedge.into()))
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

    /// Asks `filter` first about each response, successes too, each error of the client, and each timeout.
    ///
    /// [`Verdict::unknown`] leaves the matter to the built-in rules, and the server's hints hold
    /// either way. A request that is not safe to repeat is retried only on "not applied".
    ///
    /// ```
    /// use retry_runtime::{Verdict, http::HttpRetry};
    ///
    /// // This API turns a request away with 423 while it is busy, before it does any work.
    /// let retry = HttpRetry::default().classify(|exchange| match exchange.status() {
    ///     Some(http::StatusCode::LOCKED) => Verdict::not_applied(),
    ///     _ => Verdict::unknown(),
    /// });
    /// ```
    pub fn classify(
        self,
        filter: impl Fn(&Exchange<'_>) -> Verdict + Send + Sync + 'static,
    ) -> Self {
        self.with(|config| config.filter = Some(Arc::new(filter)))
    }

    /// Runs `hook` before each wait.
    pub fn on_retry(self, hook: impl Fn(&Exchange<'_>, &Attempt) + Send + Sync + 'static) -> Self {
        self.with(|config| config.on_retry = Some(Arc::new(hook)))
    }

    /// Runs `hook` when a request ends in failure. A permanent status such as 404 is an answer,
    /// and does not run it.
    pub fn on_give_up(
        self,
        hook: impl Fn(&Exchange<'_>, &Attempt) + Send + Sync + 'static,
    ) -> Self {
        self.with(|config| config.on_give_up = Some(Arc::new(hook)))
    }
}

impl Default for HttpRetry {
    fn default() -> Self {
        Self::new(Retry::default())
    }
}

impl fmt::Debug for HttpRetry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("HttpRetry").field("retry", &self.0.retry).finish_non_exhaustive()
    }
}
