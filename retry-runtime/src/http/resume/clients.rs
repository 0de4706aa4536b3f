//! The part of a download that names each client's types.

use std::boxed::Box;
use std::format;
use std::pin::Pin;

use http::header::{ACCEPT_ENCODING, RANGE};
use http::{HeaderMap, HeaderValue, Method};
use http_body::Body as _;

use super::download;
use super::error::{DownloadError, Failure};
use super::handover::{self, Outlet, ResumingBody};
use super::head::Head;
use super::transfer::{Reply, Request, Sending, Transfer};
use crate::http::safety::Safety;
use crate::shared_settings::Retry;

pub type Downloading<Response> =
    Pin<Box<dyn Future<Output = Result<Response, DownloadError>> + Send>>;

/// The request builder of an async client.
#[diagnostic::on_unimplemented(
    message = "`send_resumable` needs an async client",
    note = "build the request with `reqwest::Client`, and not with `reqwest::blocking::Client`"
)]
pub trait AsyncRequest {
    type Response;

    fn download(self, retry: Retry) -> Downloading<Self::Response>;
}

async fn begin(
    request: Request,
    retry: Retry,
) -> Result<http::Response<ResumingBody>, DownloadError> {
    let outlet = Outlet::default();
    let download = download::run(Transfer::new(request), retry.snapshot(), outlet.clone());
    handover::response(download, outlet).await
}

/// A range counts the bytes as they are sent, which a client that decompresses does not show.
fn ask_for_no_compression(method: &Method, headers: &mut HeaderMap) {
    if method == Method::GET {
        headers.entry(ACCEPT_ENCODING).or_insert(HeaderValue::from_static("identity"));
    }
}

/// `$split` gives the request, and a function that sends one.
macro_rules! async_request {
    ($builder:ty, $reqwest:ident, $split:expr) => {
        #[diagnostic::do_not_recommend]
        impl AsyncRequest for $builder {
            type Response = ::$reqwest::Response;

            fn download(self, retry: Retry) -> Downloading<Self::Response> {
                use ::$reqwest::{Body, Response, ResponseBuilderExt};

                fn reply(response: Response) -> Reply {
                    let url = response.url().clone();
                    let (mut parts, body) = http::Response::<Body>::from(response).into_parts();
                    let (text, path) = (url.as_str().into(), url.path().into());
                    // reqwest takes the URL back from an extension whose type only it can name.
                    let mut with_url = http::Response::builder().url(url);
                    parts
                        .extensions
                        .extend(with_url.extensions_mut().map(std::mem::take).unwrap_or_default());
                    let head = Head { parts, url: text, path, length: body.size_hint().exact() };
                    Reply { head, body: Box::new(body) }
                }

                Box::pin(async move {
                    let (request, execute) = $split(self);
                    let mut request = request
                        .map_err(|error| DownloadError::new(Failure::Error(error.into()), None))?;
                    let method = request.method().clone();
                    ask_for_no_compression(&method, request.headers_mut());
                    let url = request.url();
                    let host = (url.host_str().zip(url.port_or_known_default()))
                        .map(|(host, port)| format!("{host}:{port}"));
                    let range = request.headers().get(RANGE).cloned();
                    let safety = Safety::of(&method, request.headers(), false);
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
                    let request = Request { send, method, host, range, safety, can_be_copied };
                    Ok(begin(request, retry).await?.map(Body::wrap).into())
                })
            }
        }
    };
}

macro_rules! plain_request {
    ($reqwest:ident) => {
        async_request!(::$reqwest::RequestBuilder, $reqwest, |builder: Self| {
            let (client, request) = builder.build_split();
            (request, move |request| client.execute(request))
        });
    };
}

#[cfg(feature = "reqwest")]
plain_request!(reqwest);
#[cfg(feature = "reqwest-0-12")]
plain_request!(reqwest_0_12);

#[cfg(feature = "reqwest-middleware")]
async_request!(reqwest_middleware::RequestBuilder, reqwest, |mut builder: Self| {
    let extensions = std::mem::take(builder.extensions());
    let (client, request) = builder.build_split();
    (request, move |request| {
        let (client, mut extensions) = (client.clone(), extensions.clone());
        async move { client.execute_with_extensions(request, &mut extensions).await }
    })
});
