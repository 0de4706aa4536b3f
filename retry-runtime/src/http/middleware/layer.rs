//! `HttpRetry` as a tower layer.

use std::boxed::Box;
use std::pin::Pin;
use std::string::String;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll};
use std::{fmt, format};

use http::{Extensions, Method, Request, Response, Uri, Version};
use tower_layer::Layer;
use tower_service::Service;

use super::exchange::{Exchange, Transport};
use super::headers::KeptHeaders;
use super::reply::{self, Reply};
use super::request_body::{Kept, RequestBody};
use super::{Config, HttpRetry, hosts};
use crate::classify::{Verdict, of_service};
use crate::error::RetryError;

type BoxError = Box<dyn std::error::Error + Send + Sync>;

impl<S> Layer<S> for HttpRetry {
    type Service = HttpRetryService<S>;

    fn layer(&self, inner: S) -> HttpRetryService<S> {
        static SERVICES: AtomicUsize = AtomicUsize::new(0);
        HttpRetryService { inner, config: Arc::clone(&self.0), id: SERVICES.fetch_add(1, Relaxed) }
    }
}

/// A service under the [`HttpRetry`] layer. Its error is a box that holds the inner service's
/// error, or a [`RetryError`].
#[derive(Clone, Debug)]
pub struct HttpRetryService<S> {
    inner: S,
    config: Arc<Config>,
    /// Stands for the host in requests that name none, as tonic's do not until its channel.
    id: usize,
}

impl<S, B, Answer> Service<Request<B>> for HttpRetryService<S>
where
    S: Service<Request<B>, Response = Response<Answer>, Error: Into<BoxError>> + Clone,
    B: RequestBody,
{
    type Response = Response<Answer>;
    type Error = BoxError;
    type Future = HttpRetryFuture<S, B, Answer>;

    #[inline]
    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        self.inner.poll_ready(context).map_err(Into::into)
    }

    #[inline]
    fn call(&mut self, request: Request<B>) -> Self::Future {
        let (head, body) = request.into_parts();
        let transport = Tower {
            service: self.inner.clone(),
            id: self.id,
            method: head.method.clone(),
            uri: head.uri.clone(),
            version: head.version,
            extensions: head.extensions.clone(),
            headers: KeptHeaders::new(&head.headers),
            body: <B::Kept>::keep(body, self.config.max_kept_bytes),
        };
        let mut is_sent = false;
        let exchange = Exchange::begin(Arc::clone(&self.config), transport, |kept| {
            is_sent = true;
            Sending::Sent { response: self.inner.call(Request::from_parts(head, kept.body.copy())) }
        });
        // What `poll_ready` reserved must go, or the attempt could wait for it for ever.
        if !is_sent {
            self.inner = self.inner.clone();
        }
        HttpRetryFuture { exchange }
    }
}

pin_project_lite::pin_project! {
    /// The response of an [`HttpRetryService`].
    pub struct HttpRetryFuture<S, B, Answer>
    where
        S: Service<Request<B>, Response = Response<Answer>>,
        S: Clone,
        S::Error: Into<BoxError>,
        B: RequestBody,
    {
        #[pin]
        exchange: Exchange<Tower<S, B>>,
    }
}

impl<S, B, Answer> Future for HttpRetryFuture<S, B, Answer>
where
    S: Service<Request<B>, Response = Response<Answer>, Error: Into<BoxError>> + Clone,
    B: RequestBody,
{
    type Output = Result<Response<Answer>, BoxError>;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.project().exchange.poll(context)
    }
}

impl<S, B, Answer> fmt::Debug for HttpRetryFuture<S, B, Answer>
where
    S: Service<Request<B>, Response = Response<Answer>, Error: Into<BoxError>> + Clone,
    B: RequestBody,
{
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("HttpRetryFuture").finish_non_exhaustive()
    }
}

struct Tower<S, B: RequestBody> {
    /// Never made ready, so it reserves nothing.
    service: S,
    id: usize,
    method: Method,
    uri: Uri,
    version: Version,
    extensions: Extensions,
    headers: KeptHeaders,
    body: B::Kept,
}

impl<S, B, Answer> Transport for Tower<S, B>
where
    S: Service<Request<B>, Response = Response<Answer>, Error: Into<BoxError>> + Clone,
    B: RequestBody,
{
    type Config = Arc<Config>;
    type Response = Response<Answer>;
    type Error = BoxError;
    type Sending = Sending<S, B, S::Future>;

    fn host_key(&self) -> String {
        let uri = &self.uri;
        match uri.authority() {
            Some(authority) => hosts::key(uri.scheme_str().unwrap_or_default(), authority.as_str()),
            None => format!("#{}", self.id),
        }
    }

    fn method(&self) -> &Method {
        &self.method
    }

    fn is_safe_to_repeat(&self, config: &Config) -> bool {
        config.is_safe_to_repeat(&self.method, &self.headers)
    }

    #[cold]
    fn resend(&mut self) -> Self::Sending {
        let mut request = Request::new(self.body.copy());
        *request.method_mut() = self.method.clone();
        *request.uri_mut() = self.uri.clone();
        *request.version_mut() = self.version;
        *request.extensions_mut() = self.extensions.clone();
        *request.headers_mut() = self.headers.to_map();
        Sending::Readying { waiting: Some(Box::new((self.service.clone(), request))) }
    }

    #[inline]
    fn receive(
        &mut self,
        output: <Self::Sending as Future>::Output,
    ) -> Reply<Response<Answer>, BoxError> {
        match output {
            Ok(Ok(response)) => match reply::verdict_on(response.status(), response.headers()) {
                None => Ok(response),
                Some(verdict) => reply::failed(Ok(response), verdict),
            },
            Ok(Err(error)) => {
                let error = error.into();
                let verdict = of_service(&*error);
                reply::failed(Err(error), verdict)
            }
            // By tower's contract, a service that cannot become ready takes no more requests.
            Err(error) => {
                let verdict = Verdict::permanent().refused().because("service failed");
                reply::failed(Err(error.into()), verdict)
            }
        }
    }

    fn has_whole_body(&self) -> bool {
        self.body.is_whole()
    }

    fn reclaim_body(&mut self) -> bool {
        self.body.reclaim()
    }

    fn own_error(error: RetryError) -> BoxError {
        error.into()
    }
}

pin_project_lite::pin_project! {
    /// A retry or a second copy readies a clone of its own, and only when it is about to be sent.
    #[project = Stage]
    enum Sending<S, B, Pending> {
        Readying { waiting: Option<Box<(S, Request<B>)>> },
        Sent { #[pin] response: Pending },
    }
}

impl<S, B, Answer> Future for Sending<S, B, S::Future>
where
    S: Service<Request<B>, Response = Response<Answer>, Error: Into<BoxError>>,
{
    /// `Err` if the service could not become ready.
    type Output = Result<Result<Response<Answer>, S::Error>, S::Error>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        loop {
            match self.as_mut().project() {
                Stage::Readying { waiting } => {
                    let Some(mut pair) = waiting.take() else { return Poll::Pending };
                    match pair.0.poll_ready(context) {
                        Poll::Ready(Ok(())) => {
                            let (mut service, request) = *pair;
                            self.set(Sending::Sent { response: service.call(request) });
                        }
                        Poll::Ready(Err(error)) => return Poll::Ready(Err(error)),
                        Poll::Pending => {
                            *waiting = Some(pair);
                            return Poll::Pending;
                        }
                    }
                }
                Stage::Sent { response } => return response.poll(context).map(Ok),
            }
        }
    }
}
