//! Turning a response's status into an error.

use super::sealed::Sealed;
use crate::classify::status_error::StatusError;

/// Adds [`check_status`](Self::check_status) to `http`'s responses, and with the `reqwest` feature
/// to reqwest's.
pub trait ResponseExt: Sealed + Sized {
    /// Like reqwest's `error_for_status`, but the error keeps the headers, and not the URL.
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

    /// Like [`check_status`](Self::check_status), and the error also keeps the start of the
    /// [`body`](StatusError::body). It is for reqwest's responses: await it on an async one.
    #[cfg(all(any(feature = "reqwest", feature = "reqwest-0-12"), not(target_family = "wasm")))]
    fn check_status_and_body(self) -> <Self as with_body::ReqwestResponse>::Checked
    where
        Self: with_body::ReqwestResponse,
    {
        self.fail_if(StatusError::is_failure)
    }
}

impl<Body> Sealed for http::Response<Body> {}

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
        impl Sealed for $response {}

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

#[cfg(all(feature = "_reqwest", not(target_family = "wasm")))]
pub(super) mod with_body {
    use std::{boxed::Box, mem, pin::Pin};

    use http::StatusCode;

    use super::StatusError;
    use crate::http::error_body;

    #[diagnostic::on_unimplemented(message = "`check_status_and_body` needs a response of reqwest")]
    pub trait ReqwestResponse {
        /// `Result<Self, StatusError>`, or a future of it.
        type Checked;

        fn fail_if(self, is_failure: fn(StatusCode) -> bool) -> Self::Checked;
    }

    macro_rules! reqwest_responses {
        ($reqwest:ident) => {
            impl ReqwestResponse for $reqwest::Response {
                type Checked = Pin<Box<dyn Future<Output = Result<Self, StatusError>> + Send>>;

                fn fail_if(mut self, is_failure: fn(StatusCode) -> bool) -> Self::Checked {
                    Box::pin(async move {
                        if !is_failure(self.status()) {
                            return Ok(self);
                        }
                        let (status, headers) = (self.status(), mem::take(self.headers_mut()));
                        let body = error_body::read($reqwest::Body::from(self)).await;
                        Err(StatusError::new(status, headers, body, true))
                    })
                }
            }

            impl ReqwestResponse for $reqwest::blocking::Response {
                type Checked = Result<Self, StatusError>;

                fn fail_if(mut self, is_failure: fn(StatusCode) -> bool) -> Self::Checked {
                    if !is_failure(self.status()) {
                        return Ok(self);
                    }
                    let (status, headers) = (self.status(), mem::take(self.headers_mut()));
                    Err(StatusError::new(status, headers, error_body::read_blocking(self), true))
                }
            }
        };
    }

    #[cfg(feature = "reqwest")]
    reqwest_responses!(reqwest);
    #[cfg(feature = "reqwest-0-12")]
    reqwest_responses!(reqwest_0_12);
}
