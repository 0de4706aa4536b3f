//! reqwest and hyper-util's client, over each version of HTTP, behind one interface.

use std::io;

use futures::{Stream, StreamExt};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Bytes, Frame};
use hyper::{Request, Response, Version};
use hyper_util::client::legacy::{self, connect::HttpConnector};
use hyper_util::rt::TokioExecutor;
use reqwest_middleware::{ClientBuilder, ClientWithMiddleware};
use retry_runtime::http::{HttpRetry, HttpRetryService, WriteClient};
use tower::{Layer, ServiceExt};

use crate::BoxError;

pub type Streamed = BoxBody<Bytes, io::Error>;
type Hyper<Body> = HttpRetryService<legacy::Client<HttpConnector, Body>>;

pub enum Body {
    Bytes(Bytes),
    Stream(Streamed),
}

impl Body {
    pub fn of_chunks(chunks: impl Stream<Item: Into<Bytes>> + Send + Sync + 'static) -> Self {
        let frames = chunks.map(|chunk| Ok(Frame::data(chunk.into())));
        Self::Stream(BoxBody::new(StreamBody::new(frames)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Library {
    Reqwest,
    Hyper,
}

#[derive(Clone, Copy, Debug)]
pub struct Kind(pub Library, pub Version);

/// Names each kind as it comes, for the output of a test that fails.
pub fn kinds() -> impl Iterator<Item = Kind> {
    let libraries = [Library::Reqwest, Library::Hyper].into_iter();
    let kinds = libraries.flat_map(|it| [Kind(it, Version::HTTP_11), Kind(it, Version::HTTP_2)]);
    kinds.inspect(|kind| println!("{kind:?}"))
}

pub enum Client {
    Reqwest(ClientWithMiddleware),
    Hyper(Box<(Hyper<Full<Bytes>>, Hyper<Streamed>)>),
}

pub fn write_client(version: Version) -> WriteClient {
    let client = reqwest::Client::builder().no_proxy();
    let client = if version == Version::HTTP_2 { client.http2_prior_knowledge() } else { client };
    WriteClient::new(client).unwrap()
}

pub fn reqwest_client(version: Version, retry: HttpRetry) -> ClientBuilder {
    let client = write_client(version);
    let retry = retry.for_client(&client);
    ClientBuilder::new(client.into_inner()).with(retry)
}

impl Kind {
    pub fn with(self, retry: HttpRetry) -> Client {
        let Self(library, version) = self;
        if library == Library::Reqwest {
            return Client::Reqwest(reqwest_client(version, retry).build());
        }
        let mut hyper = legacy::Client::builder(TokioExecutor::new());
        hyper.http2_only(version == Version::HTTP_2);
        Client::Hyper(Box::new((retry.layer(hyper.build_http()), retry.layer(hyper.build_http()))))
    }
}

pub fn request(method: &str, url: &str, body: Body) -> Request<Body> {
    Request::builder().method(method).uri(url).body(body).unwrap()
}

impl Client {
    /// Gives the response as soon as its head has come.
    pub async fn begin(&self, request: Request<Body>) -> Result<Response<Streamed>, BoxError> {
        let (head, body) = request.into_parts();
        let response = match (self, body) {
            (Self::Reqwest(client), body) => {
                let body = match body {
                    Body::Bytes(bytes) => reqwest::Body::from(bytes),
                    Body::Stream(stream) => reqwest::Body::wrap(stream),
                };
                let response = client.execute(Request::from_parts(head, body).try_into()?).await?;
                return Ok(
                    Response::from(response).map(|body| body.map_err(io::Error::other).boxed())
                );
            }
            (Self::Hyper(clients), Body::Bytes(bytes)) => {
                clients.0.clone().oneshot(Request::from_parts(head, bytes.into())).await?
            }
            (Self::Hyper(clients), Body::Stream(stream)) => {
                clients.1.clone().oneshot(Request::from_parts(head, stream)).await?
            }
        };
        Ok(response.map(|body| body.map_err(io::Error::other).boxed()))
    }

    /// Gives the status and the body, such as `200 ok`.
    pub async fn send(&self, request: Request<Body>) -> Result<String, BoxError> {
        let (head, body) = self.begin(request).await?.into_parts();
        let body = body.collect().await?.to_bytes();
        Ok(format!("{} {}", head.status.as_u16(), String::from_utf8_lossy(&body)))
    }

    pub async fn get(&self, url: &str) -> Result<String, BoxError> {
        self.send(request("GET", url, Body::Bytes(Bytes::new()))).await
    }

    pub async fn post(&self, url: &str) -> Result<String, BoxError> {
        self.send(request("POST", url, Body::Bytes("order".into()))).await
    }
}
