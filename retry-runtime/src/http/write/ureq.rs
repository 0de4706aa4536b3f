//! `send_write` for ureq.

use http::{Response, StatusCode};
use ureq::typestate::WithBody;
use ureq::{AsSendBody, Body, RequestBuilder};

use crate::classify::status_error::StatusError;
use crate::classify::write_error::WriteError;
use crate::http::error_body;
use crate::http::sealed::Sealed;

/// Adds [`send_write`](Self::send_write) to ureq's request builder, which is given its body only as
/// it sends.
pub trait UreqRequestExt: Sealed {
    /// Sends the request and checks its status, so that `on = NotApplied` retries a 429 or a failure
    /// to connect with no risk. ureq does not tell of a redirect that it follows, so here it follows none:
    /// a 301, 302 or 303 is returned as the response.
    ///
    /// # Errors
    /// If the request fails, or the status is 4xx or 5xx. As ever with ureq, a 307 or 308 is one too.
    ///
    /// ```
    /// use retry_runtime::http::{UreqRequestExt, WriteError};
    /// use retry_runtime::{NotApplied, retry};
    ///
    /// #[retry(on = NotApplied)]
    /// fn order(agent: &ureq::Agent, url: &str) -> Result<(), WriteError> {
    ///     agent.post(url).send_write("one pizza").map(drop)
    /// }
    /// ```
    fn send_write(self, body: impl AsSendBody) -> Result<Response<Body>, WriteError>;
}

impl Sealed for RequestBuilder<WithBody> {}

impl UreqRequestExt for RequestBuilder<WithBody> {
    fn send_write(self, body: impl AsSendBody) -> Result<Response<Body>, WriteError> {
        let request = self.config().max_redirects(0).http_status_as_error(false).build();
        let response = request.send(body).map_err(|error| WriteError::new(error, true))?;
        let status = response.status();
        if matches!(status, StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT) {
            return Err(WriteError::new(ureq::Error::RedirectFailed, true));
        }
        if StatusError::is_failure(status) {
            let (head, body) = response.into_parts();
            let body = error_body::read_blocking(body.into_reader());
            return Err(WriteError::new(StatusError::new(status, head.headers, body, false), true));
        }
        Ok(response)
    }
}
