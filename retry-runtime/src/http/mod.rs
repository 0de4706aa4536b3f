//! HTTP statuses, `Retry-After` and a retrying middleware, for reqwest and for any client built on
//! the `http` crate.

#[cfg(any(
    feature = "tower",
    all(any(feature = "_reqwest", feature = "ureq"), not(target_family = "wasm"))
))]
mod error_body;
#[cfg(any(feature = "tower", all(feature = "reqwest-middleware", not(target_family = "wasm"))))]
mod middleware;
mod response;
#[cfg(all(any(feature = "reqwest", feature = "reqwest-0-12"), not(target_family = "wasm")))]
mod resume;
#[cfg(any(feature = "tower", all(feature = "_reqwest", not(target_family = "wasm"))))]
mod safety;
#[cfg(not(target_family = "wasm"))]
mod write;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[cfg(any(
    feature = "tower",
    all(feature = "reqwest-middleware", not(target_family = "wasm"))
))]
pub use middleware::{Attempts, Exchange, HttpRetry, Idempotent};
#[cfg(feature = "tower")]
pub use middleware::{HttpRetryService, Local, RequestBody};
pub use response::ResponseExt;
#[cfg(all(feature = "ureq", not(target_family = "wasm")))]
pub use write::UreqRequestExt;
#[cfg(all(any(feature = "reqwest", feature = "reqwest-0-12"), not(target_family = "wasm")))]
pub use {resume::DownloadError, resume::RequestExt, write::WriteClient};

pub use crate::classify::status_error::StatusError;
pub use crate::classify::write_error::WriteError;

// Both versions of reqwest have the same `Url`.
#[cfg(all(feature = "reqwest", not(target_family = "wasm")))]
use reqwest::Url;
#[cfg(all(feature = "reqwest-0-12", not(any(feature = "reqwest", target_family = "wasm"))))]
use reqwest_0_12::Url;

#[allow(dead_code, reason = "only some clients' features need it")]
type BoxError = std::boxed::Box<dyn std::error::Error + Send + Sync>;
#[cfg(all(feature = "_reqwest", not(target_family = "wasm")))]
type BoxedBody = http_body_util::combinators::UnsyncBoxBody<bytes::Bytes, BoxError>;

#[allow(dead_code, reason = "only some clients' features need it")]
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `host:port`, which names a server in events, and is the key of its guards.
#[allow(dead_code, reason = "only some clients' features need it")]
fn address(host: &str, port: Option<u16>) -> std::string::String {
    port.map_or_else(|| host.into(), |port| std::format!("{host}:{port}")).to_ascii_lowercase()
}

mod sealed {
    /// Lets the extension traits gain methods.
    pub trait Sealed {}
}
