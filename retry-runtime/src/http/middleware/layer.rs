//! `HttpRetry` as a tower layer.

use std::boxed::Box;
use std::future::poll_fn;
use std::pin::Pin;
use std::string::String;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::task::{Context, Poll};
use std::{format, mem};

use http::{Extensions, HeaderMap, Method, Uri, Version};
use http_body::Body;
use tower_layer::Layer;
use tower_service::Service;

use super::connections::Connections;
use super::request::Request;
use super::request_body::{Kept, RequestBody};
use super::safety::Safety;
use super::transport::{Reply, Response, Transport, response_head};
use super::{HttpRetry, exchange, grpc, hosts};
use crate::classify::{Link, Verdict, of_service};

pub(super) type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// `Send`, except on the web, whose clients are not.
#[cfg(not(target_family = "wasm"))]
mod threads {
    pub use Send as MaybeSend;
    pub type AnyFuture<T> = dyn Future<Output = T> + Send;
}

#[cfg(target_family = "wasm")]
mod threads {
    pub trait MaybeSend {}
    impl<T> MaybeSend for T {}
    pub type AnyFuture<T> = dyn Future<Output = T>;
}

use threads::{AnyFuture, MaybeSend};

impl<S> Layer<S> for HttpRetry {
    type Service = HttpRetryService<S>;

    fn layer(&self, inner: S) -> HttpRetryService<S> {
        static SERVICES: AtomicUsize = AtomicUsize::new(0);
        HttpRetryService { inner, retry: self.clone(), id: SERVICES.fetch_add(1, Relaxed) }
    }
}

/// A service under the [`HttpRetry`] layer. Its error is a box that holds the inner service's
/// error, or a [`RetryError`](crate::RetryError).
#[derive(Clone, Debug)]
pub struct HttpRetryService<S> {
    inner: S,
    retry: HttpRetry,
    /// Stands for the host in requests that name none, as tonic's do not until its channel.
    id: usize,
}

impl<S, B, Answer> Service<http::Request<B>> for HttpRetryService<S>
where
    S: Service<http::Request<B>, Response = http::Response<Answer>> + Clone + MaybeSend + 'static,
    S::Error: Into<BoxError>,
    S::Future: MaybeSend,
    B: RequestBody,
    Answer: Body + MaybeSend + 'static,
{
    type Response = http::Response<Answer>;
    type Error = BoxError;
    type Future = Pin<Box<AnyFuture<Result<http::Response<Answer>, BoxError>>>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        self.inner.poll_ready(context).map_err(Into::into)
    }

    fn call(&mut self, request: http::Request<B>) -> Self::Future {
        let (retry, (head, body)) = (self.retry.clone(), request.into_parts());
        let spare = self.inner.clone();
        let ready = mem::replace(&mut self.inner, spare.clone());
        let transport = Tower::<S, B> {
            services: Mutex::new(Services { ready: Some(ready), spare }),
            connections: Connections::default(),
            id: self.id,
            uri: head.uri,
            version: head.version,
            extensions: head.extensions,
            body: <B::Kept>::keep(body, retry.0.max_kept_bytes),
        };
        let safety = Safety::of(&head.method, &head.headers, retry.0.is_all_idempotent);
        let has_deadline = grpc::timeout(&head.headers).is_some();
        let head = (head.method, head.headers);
        Box::pin(async move {
            let outcome = exchange::run(Request::new(&retry.0, transport, head, safety)).await;
            outcome
                .map_err(|error| if has_deadline { grpc::as_tonics_timeout(error) } else { error })
        })
    }
}

struct Tower<S, B: RequestBody> {
    /// A service need not be `Sync`.
    services: Mutex<Services<S>>,
    connections: Connections,
    id: usize,
    uri: Uri,
    version: Version,
    extensions: Extensions,
    body: B::Kept,
}

struct Services<S> {
    /// The one that the caller made ready, which the first attempt takes.
    ready: Option<S>,
    /// Never made ready, so it reserves nothing. A retry or a second copy readies a clone of it.
    spare: S,
}

impl<S, B> Tower<S, B>
where
    S: Service<http::Request<B>, Error: Into<BoxError>> + Clone,
    B: RequestBody,
{
    async fn ready_service(&self) -> Result<S, (BoxError, Verdict)> {
        let mut service = {
            let mut services = self.services.lock().unwrap_or_else(PoisonError::into_inner);
            match services.ready.take() {
                Some(ready) => return Ok(ready),
                None => services.spare.clone(),
            }
        };
        // By tower's contract, a service that cannot become ready takes no more requests.
        let verdict = Verdict::permanent().refused().because("service failed");
        poll_fn(|context| service.poll_ready(context).map_err(|error| (error.into(), verdict)))
            .await?;
        Ok(service)
    }

    async fn call(
        &self,
        method: Method,
        headers: HeaderMap,
    ) -> Result<S::Response, (BoxError, Verdict)> {
        let mut service = self.ready_service().await?;
        let mut request = http::Request::new(self.body.copy());
        *request.method_mut() = method;
        *request.headers_mut() = headers;
        *request.uri_mut() = self.uri.clone();
        *request.version_mut() = self.version;
        *request.extensions_mut() = self.extensions.clone();
        self.connections.watch(&mut request);
        service.call(request).await.map_err(|error| {
            let error = error.into();
            let verdict = of_service(&*error);
            (error, verdict)
        })
    }
}

impl<S, B, Answer: Body> Transport for Tower<S, B>
where
    S: Service<http::Request<B>, Response = http::Response<Answer>, Error: Into<BoxError>> + Clone,
    B: RequestBody,
{
    type Response = http::Response<Answer>;
    type Error = BoxError;

    fn uri(&self) -> Uri {
        self.uri.clone()
    }

    fn host_key(&self) -> String {
        let uri = &self.uri;
        match uri.authority() {
            Some(authority) => hosts::key(uri.scheme_str().unwrap_or_default(), authority.as_str()),
            None => format!("#{}", self.id),
        }
    }

    async fn send(&self, method: Method, headers: HeaderMap) -> Reply<Self> {
        Reply { outcome: self.call(method, headers).await, is_direct: true }
    }

    fn attempt_failed(&self, timed_out: bool) {
        self.connections.end_attempt(timed_out);
    }

    fn has_whole_body(&self) -> bool {
        self.body.is_whole()
    }

    fn reclaim_body(&self) -> bool {
        self.body.reclaim()
    }

    fn own_error(error: impl std::error::Error + Send + Sync + 'static) -> BoxError {
        error.into()
    }

    fn as_link(error: &BoxError) -> Link<'_> {
        &**error
    }
}

impl<Answer: Body> Response for http::Response<Answer> {
    type Body = Answer;

    response_head!();

    fn into_body(self) -> Answer {
        self.into_body()
    }
}
