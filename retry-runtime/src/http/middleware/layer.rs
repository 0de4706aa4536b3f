//! `HttpRetry` as a tower layer.

use std::boxed::Box;
use std::future::poll_fn;
use std::pin::Pin;
use std::string::String;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::{format, mem};

use http::request::Parts;
use http::{Extensions, HeaderMap, Method, StatusCode, Uri};
use http_body::Body;
use tower_layer::Layer;
use tower_service::Service;

use super::connections::Connections;
use super::request::Request;
use super::request_body::{Kept, RequestBody};
use super::transport::{Reply, Transport};
use super::{HttpRetry, exchange, grpc, lock};
use crate::classify::{Link, Verdict, of_service};
use crate::http::{BoxError, address};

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
///
/// The inner service and its future must be `Send`, except on wasm. For others there is
/// [`HttpRetry::local`].
#[derive(Clone, Debug)]
pub struct HttpRetryService<S> {
    pub(super) inner: S,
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
        Box::pin(self.exchange(request))
    }
}

impl<S: Clone> HttpRetryService<S> {
    /// The future is `Send` if the service and its future are.
    #[inline]
    pub(super) fn exchange<B, Answer>(
        &mut self,
        request: http::Request<B>,
    ) -> impl Future<Output = Result<S::Response, BoxError>> + use<S, B, Answer>
    where
        S: Service<http::Request<B>, Response = http::Response<Answer>, Error: Into<BoxError>>,
        B: RequestBody,
        Answer: Body,
    {
        let (head, body) = request.into_parts();
        let unready = self.inner.clone();
        let service = mem::replace(&mut self.inner, unready);
        let transport = Tower::<S, B> {
            inner: Mutex::new(Inner { service, is_ready: true }),
            connections: Connections::default(),
            id: self.id,
            head,
            body: body.keep(self.retry.0.max_kept_bytes),
        };
        let request = Request::new(Arc::clone(&self.retry.0), transport);
        async move {
            match exchange::run(&request).await {
                Err(error) if request.grpc_timeout.is_some() => Err(grpc::as_tonics_timeout(error)),
                outcome => outcome,
            }
        }
    }
}

struct Tower<S, B> {
    /// A service need not be `Sync`.
    inner: Mutex<Inner<S>>,
    connections: Connections,
    id: usize,
    head: Parts,
    body: Kept<B>,
}

/// The service that the caller made ready, for the first attempt. A retry or a second copy readies a
/// clone of it, so that nothing is reserved during a wait.
struct Inner<S> {
    service: S,
    is_ready: bool,
}

impl<S, B, Answer: Body> Transport for Tower<S, B>
where
    S: Service<http::Request<B>, Response = http::Response<Answer>, Error: Into<BoxError>> + Clone,
    B: RequestBody,
{
    type Response = http::Response<Answer>;
    type Body = Answer;
    type Error = BoxError;

    fn method(&self) -> &Method {
        &self.head.method
    }

    fn headers(&self) -> &HeaderMap {
        &self.head.headers
    }

    fn uri(&self) -> Uri {
        self.head.uri.clone()
    }

    fn extension<E: Copy + Send + Sync + 'static>(&self) -> Option<E> {
        self.head.extensions.get().copied()
    }

    fn host_key(&self) -> String {
        let uri = &self.head.uri;
        let Some(host) = uri.host() else { return format!("#{}", self.id) };
        let usual_port = match uri.scheme_str() {
            Some("http") => Some(80),
            scheme => (scheme == Some("https")).then_some(443),
        };
        address(host, uri.port_u16().or(usual_port))
    }

    async fn send(&self, amend: impl Fn(&mut HeaderMap), may_time_out: bool) -> Reply<Self> {
        let copy = move || {
            let mut request = http::Request::from_parts(self.head.clone(), self.body.copy());
            amend(request.headers_mut());
            if may_time_out {
                self.connections.watch(&mut request);
            }
            request
        };
        let is_ready = mem::take(&mut lock(&self.inner).is_ready);
        let mut clone;
        let sending = if is_ready {
            lock(&self.inner).service.call(copy())
        } else {
            clone = lock(&self.inner).service.clone();
            // By tower's contract, a service that cannot become ready takes no more requests.
            let verdict = Verdict::permanent().refused().because("service failed");
            poll_fn(|task| clone.poll_ready(task).map_err(|error| (error.into(), verdict))).await?;
            clone.call(copy())
        };
        sending.await.map_err(|error| {
            let error = error.into();
            let verdict = of_service(&*error);
            (error, verdict)
        })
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

    fn head(response: &Self::Response) -> (StatusCode, &HeaderMap) {
        (response.status(), response.headers())
    }

    fn extensions_of(response: &mut Self::Response) -> &mut Extensions {
        response.extensions_mut()
    }

    fn own_error(error: impl std::error::Error + Send + Sync + 'static) -> BoxError {
        error.into()
    }

    fn as_link(error: &BoxError) -> Link<'_> {
        &**error
    }
}
