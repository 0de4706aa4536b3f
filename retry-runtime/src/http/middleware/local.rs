//! The tower layer for a service that is not `Send`.
//!
//! The loop is an `async` block, whose type cannot be named and so is boxed. The box's type has to
//! say whether it is `Send`.

use std::boxed::Box;
use std::pin::Pin;
use std::task::{Context, Poll};

use http::{Request, Response};
use http_body::Body;
use tower_layer::Layer;
use tower_service::Service;

use super::{HttpRetry, HttpRetryService, RequestBody};
use crate::http::BoxError;

/// The layer that [`HttpRetry::local`] gives, or a service under it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Local<T>(T);

impl HttpRetry {
    /// Makes it a tower layer for a service, future or response body that is not `Send`. The layer's
    /// own future is then not `Send` either.
    pub fn local(self) -> Local<Self> {
        Local(self)
    }
}

impl<S> Layer<S> for Local<HttpRetry> {
    type Service = Local<HttpRetryService<S>>;

    fn layer(&self, inner: S) -> Self::Service {
        Local(self.0.layer(inner))
    }
}

impl<S, B, Answer> Service<Request<B>> for Local<HttpRetryService<S>>
where
    S: Service<Request<B>, Response = Response<Answer>, Error: Into<BoxError>> + Clone + 'static,
    B: RequestBody,
    Answer: Body + 'static,
{
    type Response = Response<Answer>;
    type Error = BoxError;
    type Future = Pin<Box<dyn Future<Output = Result<Response<Answer>, BoxError>>>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        self.0.inner.poll_ready(context).map_err(Into::into)
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        Box::pin(self.0.exchange(request))
    }
}
