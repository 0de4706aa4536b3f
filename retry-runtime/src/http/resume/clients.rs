//! The part of a download that names each client's types.

use std::boxed::Box;
use std::pin::Pin;

use http::header::ACCEPT_ENCODING;
use http::{HeaderMap, HeaderValue, Method};
use http_body::Body as _;
use http_body_util::BodyExt;

use super::body;
use super::error::{DownloadError, Failure};
use super::head::Head;
use super::transfer::{Reply, Request, Sending};
use crate::http::sealed::Sealed;
use crate::shared_settings::Retry;

type Downloading<Response> = Pin<Box<dyn Future<Output = Result<Response, DownloadError>> + Send>>;

/// Adds [`send_resumable`](Self::send_resumable) to the async request builders of reqwest and
/// reqwest-middleware.
pub trait RequestExt: Sealed {
    /// reqwest's `Response`.
    type Response;

    /// Sends the request of an async client, and gives a response whose body goes on from where it broke.
    /// However it is read, the body is whole and of one version of the file, or it is an error. But nothing
    /// can show a cut in a body that has no length, no chunks and no strong validator.
    ///
    /// `retry` is a [`Retry`] or a `Policy`. New bytes are progress, so only failures in a
    /// row use up its attempts. Its `attempt_timeout` limits each wait for the server, and does not count
    /// the reader's time.
    ///
    /// Only a `GET` resumes. Another request is retried until its response begins, if it is safe to repeat.
    /// The [guide](crate::manual::guide::downloads) has an example.
    ///
    /// # Errors
    /// A [`DownloadError`] if no response came, or its status is 4xx or 5xx.
    fn send_resumable(self, retry: impl Into<Retry>) -> Downloading<Self::Response>;
}

/// `$split` gives the request, and a function that sends one.
macro_rules! request_ext {
    ($builder:ty, $reqwest:ident) => {
        request_ext!($builder, $reqwest, |builder: Self| {
            let (client, request) = builder.build_split();
            (request, move |request| client.execute(request))
        });
    };
    ($builder:ty, $reqwest:ident, $split:expr) => {
        impl Sealed for $builder {}

        impl RequestExt for $builder {
            type Response = ::$reqwest::Response;

            fn send_resumable(self, retry: impl Into<Retry>) -> Downloading<Self::Response> {
                use ::$reqwest::{Body, Response, ResponseBuilderExt};

                fn reply(response: Response) -> Reply {
                    let url = response.url().clone();
                    let (mut parts, body) = http::Response::<Body>::from(response).into_parts();
                    // reqwest takes the URL back from an extension whose type only it can name.
                    let with_url = http::Response::builder().url(url.clone()).body(());
                    parts.extensions.extend(with_url.unwrap_or_default().into_parts().0.extensions);
                    let head = Head { parts, url, length: body.size_hint().exact() };
                    (head, body.map_err(Into::into).boxed_unsync())
                }

                let retry = retry.into();
                Box::pin(async move {
                    let (request, execute) = $split(self);
                    let mut request = request
                        .map_err(|error| DownloadError::new(Failure::Error(error.into()), None))?;
                    // A range counts the bytes as they are sent, which decompressing would hide.
                    if request.method() == Method::GET {
                        let identity = HeaderValue::from_static("identity");
                        request.headers_mut().entry(ACCEPT_ENCODING).or_insert(identity);
                    }
                    let (method, url) = (request.method().clone(), request.url().clone());
                    let headers = request.headers().clone();
                    let can_be_copied = request.try_clone().is_some();

                    let mut kept = Some(request);
                    let send = Box::new(move |headers: HeaderMap| -> Sending {
                        let copy = kept.as_ref().and_then(|request| request.try_clone());
                        let mut request =
                            copy.or_else(|| kept.take()).expect("a stream is sent once");
                        request.headers_mut().extend(headers);
                        let sending = execute(request);
                        Box::pin(async { Ok(reply(sending.await?)) })
                    });
                    let request = Request { send, method, url, headers, can_be_copied };
                    Ok(body::response(request, retry).await?.map(Body::wrap).into())
                })
            }
        }
    };
}

#[cfg(feature = "reqwest")]
request_ext!(reqwest::RequestBuilder, reqwest);
#[cfg(feature = "reqwest-0-12")]
request_ext!(reqwest_0_12::RequestBuilder, reqwest_0_12);
#[cfg(feature = "reqwest-middleware")]
request_ext!(reqwest_middleware::RequestBuilder, reqwest, |mut builder: Self| {
    let extensions = std::mem::take(builder.extensions());
    let (client, request) = builder.build_split();
    (request, move |request| {
        let (client, mut extensions) = (client.clone(), extensions.clone());
        async move { client.execute_with_extensions(request, &mut extensions).await }
    })
});
