//! HTTP statuses and `Retry-After`, for reqwest and for any client built on the `http` crate.

use std::error::Error;
use std::fmt;
use std::time::{Duration, UNIX_EPOCH};

use http::header::RETRY_AFTER;
use http::{HeaderMap, StatusCode};

use crate::{Classify, Registered, Verdict, platform};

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

/// A 4xx or 5xx status, with the wait that the server asked for.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct StatusError {
    status: StatusCode,
    retry_after: Option<Duration>,
}

impl StatusError {
    /// The check behind [`ResponseExt::check_status`], for another type of response, or for one
    /// whose body is still to be read.
    ///
    /// # Errors
    /// If the status is 4xx or 5xx.
    pub fn check(status: StatusCode, headers: &HeaderMap) -> Result<(), Self> {
        if status.is_client_error() || status.is_server_error() {
            return Err(Self { status, retry_after: retry_after(headers) });
        }
        Ok(())
    }

    /// The response's status.
    #[must_use]
    pub fn status(&self) -> StatusCode {
        self.status
    }

    /// The wait that `Retry-After` asked for, counted from when the response was checked. A past
    /// date is no wait, and an unreadable value is `None`.
    #[must_use]
    pub fn retry_after(&self) -> Option<Duration> {
        self.retry_after
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    if !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(value.parse().map_or(Duration::MAX, Duration::from_secs));
    }
    let date = httpdate::parse_http_date(value).ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(date.saturating_sub(platform::since_unix_epoch()))
}

impl fmt::Display for StatusError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "HTTP status {}", self.status)
    }
}

impl Error for StatusError {}

impl Registered for StatusError {}

impl Classify for StatusError {
    fn classify(&self) -> Verdict {
        self.status.classify().after(self.retry_after)
    }
}

impl Registered for StatusCode {}

impl Classify for StatusCode {
    fn classify(&self) -> Verdict {
        let verdict = match self.as_u16() {
            408 | 425 | 429 => Verdict::not_applied(),
            500 | 502..=504 => Verdict::transient(),
            400..=499 | 501 | 505 => Verdict::permanent(),
            _ => Verdict::unknown(),
        };
        verdict.because(label(*self))
    }
}

/// Rare statuses share a label, so that a server cannot multiply a metric's series.
fn label(status: StatusCode) -> &'static str {
    macro_rules! labels {
        ($($code:literal)*) => {
            match status.as_u16() {
                $($code => concat!("http ", $code),)*
                _ if status.is_client_error() => "http 4xx",
                _ if status.is_server_error() => "http 5xx",
                _ => "http status",
            }
        };
    }
    labels!(400 401 403 404 408 409 422 425 429 500 501 502 503 504)
}
