//! `send_write` for reqwest.

use std::boxed::Box;
use std::pin::Pin;
use std::time::Duration;

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, Method};
use http_body::Body;

use super::drop_order::DropOrder;
#[cfg(feature = "reqwest")]
use super::witness::Witness;
use super::witness::body_header;
use super::yields;
use crate::classify::status_error::StatusError;
use crate::classify::write_error::WriteError;
use crate::http::resume::{AsyncRequest, Downloading};
use crate::http::sealed::Sealed;
use crate::shared_settings::Retry;

/// Adds [`send_write`](Self::send_write) and [`send_resumable`](Self::send_resumable) to the request
/// builders of reqwest and reqwest-middleware.
pub trait RequestExt: Sealed {
    /// `Result<Response, WriteError>`, or for an async client a future of it.
    type Sent;

    /// Sends the request, checks its status, and watches for a redirect. A 429 or a failure to connect
    /// is "not applied" only if none came first, so `on = NotApplied` retries it with no risk.
    /// A blocking client can show that only for a `POST`.
    ///
    /// ```
    /// use retry_runtime::http::{RequestExt, WriteError};
    /// use retry_runtime::{NotApplied, retry};
    ///
    /// # #[cfg(feature = "reqwest")]
    /// #[retry(on = NotApplied)]
    /// async fn order(client: &reqwest::Client, url: &str) -> Result<reqwest::Response, WriteError> {
    ///     client.post(url).body("one pizza").send_write().await
    /// }
    /// ```
    fn send_write(self) -> Self::Sent;

    #[doc = include_str!("../resume/send_resumable.md")]
    fn send_resumable(
        self,
        retry: impl Into<Retry>,
    ) -> Downloading<<Self as AsyncRequest>::Response>
    where
        Self: AsyncRequest + Sized,
    {
        self.download(retry.into())
    }
}

type Sending<Response> = Pin<Box<dyn Future<Output = Result<Response, WriteError>> + Send>>;

/// Turns a request's outcome into that of `send_write`. `$is_direct` is evaluated only if it matters.
macro_rules! checked {
    ($outcome:expr, $is_direct:expr) => {
        match $outcome {
            Ok(response) => StatusError::check_reply(response.status(), response.headers(), true)
                .map(|()| response)
                .map_err(|error| WriteError::new(error, || $is_direct)),
            Err(error) => Err(WriteError::new(error, || $is_direct)),
        }
    };
}

/// Each of these awaits `$sending`, and gives its outcome and whether the request kept its body.
#[cfg(feature = "reqwest")]
macro_rules! watch_polls {
    ($request:ident, $sending:expr) => {{
        let size = size_of_body($request.body());
        Witness::attach($request.headers_mut(), size).watch($sending).await
    }};
}

#[cfg(feature = "reqwest-0-12")]
macro_rules! watch_drops {
    ($request:ident, $sending:expr) => {{
        let size = size_of_body($request.body());
        let order = DropOrder::of_header($request.headers_mut(), size);
        let outcome = $sending.await;
        (outcome, order.body_lasted(Duration::ZERO))
    }};
}

/// The blocking client's thread drops a request just after it has sent the outcome back.
const DROPPED_WITHIN: Duration = Duration::from_secs(1);

/// The blocking client replaces the `Content-Length` of any body, so that is watched only in place of
/// an empty one. `body` is `None` for a reader. Gives the bytes to send instead, if it watches those.
fn watch_blocking(
    headers: &mut HeaderMap,
    body: Option<&[u8]>,
) -> (Option<DropOrder>, Option<Bytes>) {
    if body.is_some_and(<[u8]>::is_empty) || body_header(headers, None).0 == CONTENT_TYPE {
        return (Some(DropOrder::of_header(headers, Some(0))), None);
    }
    body.map(|bytes| DropOrder::of_body(headers, bytes)).unzip()
}

macro_rules! request_ext {
    ($reqwest:ident, $watch:ident) => {
        impl Sealed for ::$reqwest::RequestBuilder {}

        impl RequestExt for ::$reqwest::RequestBuilder {
            type Sent = Sending<::$reqwest::Response>;

            fn send_write(self) -> Self::Sent {
                Box::pin(async {
                    let (client, request) = self.build_split();
                    let mut request = request.map_err(WriteError::direct)?;
                    let (outcome, is_direct) = if request.method() == Method::POST {
                        $watch!(request, client.execute(request))
                    } else {
                        yields::watch(client.execute(request)).await
                    };
                    checked!(outcome, is_direct)
                })
            }
        }

        impl Sealed for ::$reqwest::blocking::RequestBuilder {}

        impl RequestExt for ::$reqwest::blocking::RequestBuilder {
            type Sent = Result<::$reqwest::blocking::Response, WriteError>;

            fn send_write(self) -> Self::Sent {
                let (client, request) = self.build_split();
                let mut request = request.map_err(WriteError::direct)?;
                if request.method() != Method::POST {
                    return checked!(client.execute(request), false);
                }
                let body = request.body_mut().take();
                let bytes = body.as_ref().map_or(Some(&[][..]), |body| body.as_bytes());
                let (is_empty, headers) =
                    (bytes.is_some_and(<[u8]>::is_empty), request.headers_mut());
                let (order, watched) = watch_blocking(headers, bytes);
                *request.body_mut() = watched.map(Into::into).or(body.filter(|_| !is_empty));
                let outcome = client.execute(request);
                checked!(outcome, order.is_some_and(|it| it.body_lasted(DROPPED_WITHIN)))
            }
        }
    };
}

#[cfg(feature = "reqwest")]
request_ext!(reqwest, watch_polls);
#[cfg(feature = "reqwest-0-12")]
request_ext!(reqwest_0_12, watch_drops);

#[cfg(feature = "reqwest-middleware")]
impl Sealed for reqwest_middleware::RequestBuilder {}

#[cfg(feature = "reqwest-middleware")]
impl RequestExt for reqwest_middleware::RequestBuilder {
    type Sent = Sending<reqwest::Response>;

    fn send_write(mut self) -> Self::Sent {
        use super::witness::{IsDirect, is_same_url};

        Box::pin(async move {
            let mut extensions = std::mem::take(self.extensions());
            extensions.insert(IsDirect(None));
            let (client, request) = self.build_split();
            let mut request = request.map_err(WriteError::direct)?;
            let url = request.url().clone();
            let ((outcome, never_yielded), body_lasted) = watch_polls!(
                request,
                yields::watch(Box::pin(client.execute_with_extensions(request, &mut extensions)))
            );
            let is_direct = never_yielded
                && body_lasted
                && outcome.iter().all(|it| is_same_url(url.as_str(), it.url().as_str()));
            // `HttpRetry` keeps the headers and yields between attempts, so it reports what it saw itself.
            let is_direct = extensions.get().and_then(|IsDirect(it)| *it).unwrap_or(is_direct);
            checked!(outcome, is_direct)
        })
    }
}

fn size_of_body(body: Option<&impl Body>) -> Option<u64> {
    body.map_or(Some(0), |body| body.size_hint().exact())
}
