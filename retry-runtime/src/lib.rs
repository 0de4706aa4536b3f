//! An attribute that makes a function retry, sync or async.
//!
//! ```
//! use retry_runtime::{TransientError, retry};
//! use std::{io, net::TcpStream};
//!
//! #[retry(max_attempts = 5, backoff = "full_jitter", on = TransientError)]
//! fn connect(address: &str) -> io::Result<TcpStream> {
//!     TcpStream::connect(address)
//! }
//! ```
//!
//! Start with the [tutorial](manual::tutorial). The [guide](manual::guide) has a page for each task.
//!
//! | To | See |
//! |---|---|
//! | Retry part of a function | [`retrying!`] |
//! | Retry every request of a client | `http::HttpRetry`, with the feature `reqwest-middleware` or `tower` |
//! | Resume a download that breaks off | `http::RequestExt::send_resumable`, with the feature `reqwest` |
//! | Set attempts, waits, time limits and hooks | [`retry`], [`Policy`], [`Backoff`] |
//! | Share a dependency's settings, reload them, stop at shutdown | [`Retry`] |
//! | Choose which errors are retried | [`TransientError`], [`NotApplied`], [`PermanentError`], [`macro@Classify`] |
//! | Keep retries from making an outage worse | [`Budget`], [`CircuitBreaker`], [`Bulkhead`], [`PerKey`] |
//! | Finish a bulk job under a rate limit | [`Pacer`] |
//! | Race a slow attempt | [`Hedge`] |
//!
//! Two things need care. The attribute cannot tell a read from [a write](manual::guide::writes), and
//! retried calls inside one another [multiply](manual::guide::layers).
//!
//! Turn on the [feature](manual::reference::platforms) for your client, so that its errors are known.
#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "std")]
extern crate std;

mod backoff;
mod classify;
mod clock;
#[cfg(feature = "serde")]
mod config;
mod decision;
#[cfg(any(feature = "http", feature = "serde"))]
mod duration;
#[doc(hidden)]
mod engine;
mod error;
#[cfg(feature = "std")]
mod guards;
#[cfg(feature = "http")]
pub mod http;
// Its examples use other crates, so the workspace's tests run them.
#[cfg(all(doc, not(doctest)))]
pub mod manual;
mod name;
mod observe;
#[cfg(feature = "std")]
mod quota;
#[cfg(feature = "std")]
mod shared_settings;
mod specialize;
#[cfg(feature = "test-util")]
pub mod test_util;
#[cfg(feature = "std")]
mod timer;
mod writes;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;

pub use backoff::{Backoff, Delays, ParseBackoffError, Policy, seed_jitter};
#[cfg(feature = "std")]
pub use classify::PermanentError;
pub use classify::{Classify, NotApplied, Registered, TransientError, Verdict};
pub use decision::StopReason;
pub use engine::Attempt;
pub use error::RetryError;
#[cfg(feature = "std")]
pub use guards::{BreakerState, Budget, Bulkhead, CircuitBreaker, Hedge, Keyed, Pacer, PerKey};
/// Implements [`trait@Classify`] from marks on an error type, so that `on = TransientError` and
/// `on = NotApplied` work with it, also inside `anyhow` or a box.
///
/// Mark a variant or a struct `#[classify(transient)]`, `#[classify(not_applied)]` or
/// `#[classify(permanent)]`, with `after = field` for a wait that the server asked for. `throttled`
/// marks a rate limit, alone or beside `not_applied`. An unmarked one asks the error that it wraps,
/// and failing that takes the enum's own mark, if any. In place of a class, `status = field` reads
/// an HTTP status, and `with = function` asks a `fn(&Self) -> Verdict`.
///
/// ```
/// use retry_runtime::Classify;
/// use std::io::{self, ErrorKind};
/// use std::time::Duration;
///
/// #[derive(Debug, thiserror::Error, Classify)]
/// enum StoreError {
///     #[error("throttled")]
///     #[classify(throttled, after = 0)]
///     Throttled(Duration),
///     #[error(transparent)]
///     Io(#[from] io::Error),
/// }
///
/// assert!(StoreError::Io(ErrorKind::ConnectionRefused.into()).classify().is_not_applied());
/// ```
pub use retry_macros::Classify;
/// Makes a function try again when it fails.
///
#[doc = include_str!("manual/links.md")]
#[doc = include_str!("../options.md")]
pub use retry_macros::retry;
/// Makes an expression, a block or a closure try again when it fails.
///
#[doc = include_str!("manual/links.md")]
#[doc = include_str!("../retrying.md")]
pub use retry_macros::retrying;
#[cfg(feature = "std")]
pub use shared_settings::Retry;
#[cfg(feature = "std")]
#[doc(no_inline)]
pub use uuid::Uuid;
