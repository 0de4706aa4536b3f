//! HTTP statuses, `Retry-After` and a retrying middleware, for reqwest and for any client built on
//! the `http` crate.

#[cfg(any(feature = "tower", all(feature = "reqwest-middleware", not(target_family = "wasm"))))]
mod middleware;
#[cfg(all(any(feature = "reqwest", feature = "reqwest-0-12"), not(target_family = "wasm")))]
mod redirects;

#[cfg(any(
    feature = "tower",
    all(feature = "reqwest-middleware", not(target_family = "wasm"))
))]
pub use middleware::HttpRetry;
#[cfg(feature = "tower")]
pub use middleware::{HttpRetryFuture, HttpRetryService, RequestBody};
#[cfg(all(any(feature = "reqwest", feature = "reqwest-0-12"), not(target_family = "wasm")))]
pub use redirects::write_redirects;

pub use crate::classify::status_error::StatusError;

/// Adds [`check_status`](Self::check_status) to `http`'s responses, and with the `reqwest` feature
/// to reqwest's.
pub trait ResponseExt: Sized {
    /// Like reqwest's `error_for_status`, but the error keeps `Retry-After`, and not the URL.
    ///
    /// # Errors
    /// If the status is 4xx or 5xx.
    ///
    /// ```
    /// use retry_runtime::http::ResponseExt;
    /// use std::time::Duration;
    ///
    /// let response = http::Response::builder().status(429).header("retry-after", "2").body(())?;
    /// let error = response.check_status().unwrap_err();
    /// assert_eq!(error.retry_after(), Some(Duration::from_secs(2)));
    /// # Ok::<(), http::Error>(())
    /// ```
    fn check_status(self) -> Result<Self, StatusError>;
}

macro_rules! check_status {
    () => {
        fn check_status(self) -> Result<Self, StatusError> {
            StatusError::check(self.status(), self.headers()).map(|()| self)
        }
    };
}

impl<Body> ResponseExt for http::Response<Body> {
    check_status!();
}

#[cfg(feature = "reqwest")]
impl ResponseExt for reqwest::Response {
    check_status!();
}

#[cfg(all(feature = "reqwest", not(target_family = "wasm")))]
impl ResponseExt for reqwest::blocking::Response {
    check_status!();
}

#[cfg(feature = "reqwest-0-12")]
impl ResponseExt for reqwest_0_12::Response {
    check_status!();
}

#[cfg(all(feature = "reqwest-0-12", not(target_family = "wasm")))]
impl ResponseExt for reqwest_0_12::blocking::Response {
    check_status!();
}
