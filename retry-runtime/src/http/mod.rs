//! HTTP statuses, `Retry-After` and a retrying middleware, for reqwest and for any client built on
//! the `http` crate.

#[cfg(any(feature = "tower", all(feature = "reqwest-middleware", not(target_family = "wasm"))))]
mod middleware;
#[cfg(all(any(feature = "reqwest", feature = "reqwest-0-12"), not(target_family = "wasm")))]
mod redirects;
#[cfg(all(any(feature = "reqwest", feature = "reqwest-0-12"), not(target_family = "wasm")))]
mod resume;
#[cfg(any(feature = "tower", all(feature = "_reqwest", not(target_family = "wasm"))))]
mod safety;
#[cfg(all(
    any(feature = "reqwest", feature = "reqwest-0-12", feature = "ureq"),
    not(target_family = "wasm")
))]
mod write;

#[cfg(any(
    feature = "tower",
    all(feature = "reqwest-middleware", not(target_family = "wasm"))
))]
pub use middleware::{Attempts, Exchange, HttpRetry};
#[cfg(feature = "tower")]
pub use middleware::{HttpRetryService, Local, RequestBody};
#[cfg(all(feature = "ureq", not(target_family = "wasm")))]
pub use write::UreqRequestExt;
#[cfg(all(any(feature = "reqwest", feature = "reqwest-0-12"), not(target_family = "wasm")))]
pub use {redirects::write_redirects, resume::DownloadError, write::RequestExt};

pub use crate::classify::status_error::StatusError;
pub use crate::classify::write_error::WriteError;

mod sealed {
    /// Lets the extension traits gain methods.
    pub trait Sealed {}
}

/// Adds [`check_status`](Self::check_status) to `http`'s responses, and with the `reqwest` feature
/// to reqwest's.
pub trait ResponseExt: sealed::Sealed + Sized {
    /// Like reqwest's `error_for_status`, but the error keeps `Retry-After`, and not the URL.
    ///
    /// reqwest and ureq may have followed a redirect, so their 429 is only transient here. Send a
    /// write with `send_write`.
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

impl<Body> sealed::Sealed for http::Response<Body> {}

impl<Body> ResponseExt for http::Response<Body> {
    fn check_status(self) -> Result<Self, StatusError> {
        // By name, since these clients' responses also get here when their features are off.
        let client = core::any::type_name::<Body>().split("::").next();
        let may_be_redirected = matches!(client, Some("ureq" | "reqwest"));
        StatusError::check_reply(self.status(), self.headers(), may_be_redirected).map(|()| self)
    }
}

#[cfg(any(feature = "reqwest", feature = "reqwest-0-12"))]
macro_rules! reqwest_response {
    ($response:ty) => {
        impl sealed::Sealed for $response {}

        impl ResponseExt for $response {
            fn check_status(self) -> Result<Self, StatusError> {
                StatusError::check_reply(self.status(), self.headers(), true).map(|()| self)
            }
        }
    };
}

#[cfg(feature = "reqwest")]
reqwest_response!(reqwest::Response);
#[cfg(all(feature = "reqwest", not(target_family = "wasm")))]
reqwest_response!(reqwest::blocking::Response);
#[cfg(feature = "reqwest-0-12")]
reqwest_response!(reqwest_0_12::Response);
#[cfg(all(feature = "reqwest-0-12", not(target_family = "wasm")))]
reqwest_response!(reqwest_0_12::blocking::Response);
