//! `HttpRetry` as a reqwest middleware.

use std::boxed::Box;
use std::pin::Pin;
use std::string::String;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use bytes::Bytes;
use http::{Extensions, HeaderMap, Method, StatusCode, Uri};
use http_body::Body as _;
use http_body_util::BodyExt;
use reqwest::{Body, Response};
use reqwest_middleware::{Error, Middleware, Next};

use super::recording::Recording;
use super::request::Request;
use super::transport::{Outcome, Reply, Transport};
use super::{HttpRetry, exchange, lock};
use crate::classify::{Link, Verdict};
use crate::http::write::WriteClient;
use crate::http::write::redirects::Redirects;
use crate::http::{BoxedBody, address};

impl HttpRetry {
    /// Says that the reqwest client beneath the middleware is this one, which tells of its redirects.
    /// Without that, no error proves that a write was not applied, and only a request that is
    /// idempotent or has a key is retried.
    ///
    /// ```
    /// use retry_runtime::http::{HttpRetry, WriteClient};
    ///
    /// let client = WriteClient::new(reqwest::Client::builder())?;
    /// let retry = HttpRetry::default().for_client(&client);
    /// let client = reqwest_middleware::ClientBuilder::new(client.into_inner()).with(retry).build();
    /// # Ok::<(), reqwest::Error>(())
    /// ```
    pub fn for_client(self, client: &WriteClient) -> Self {
        self.with(|config| config.redirects = Some(Arc::clone(&client.redirects)))
    }
}

/// Written out as `async_trait` would, which spares the crate that dependency.
impl Middleware for HttpRetry {
    fn handle<'this, 'extensions, 'next, 'all>(
        &'this self,
        mut request: reqwest::Request,
        extensions: &'extensions mut Extensions,
        next: Next<'next>,
    ) -> Pin<Box<dyn Future<Output = Result<Response, Error>> + Send + 'all>>
    where
        'this: 'all,
        'extensions: 'all,
        'next: 'all,
    {
        let config = &self.0;
        let transport = Reqwest {
            body: request.body_mut().take().map(|body| KeptBody::new(body, config.max_kept_bytes)),
            original: request,
            extensions: Mutex::new(extensions),
            redirects: config.redirects.as_deref(),
            next,
        };
        let request = Request::new(Arc::clone(config), transport);
        Box::pin(async move { exchange::run(&request).await })
    }
}

enum KeptBody {
    Bytes(Bytes),
    Stream(Recording<BoxedBody>),
}

impl KeptBody {
    fn new(mut body: Body, limit: usize) -> Self {
        if body.as_bytes().is_none() {
            return Self::Stream(Recording::new(body.map_err(Into::into).boxed_unsync(), limit));
        }
        // A body in memory gives all its bytes in one frame, without copying them.
        match Pin::new(&mut body).poll_frame(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(Some(Ok(frame))) => Self::Bytes(frame.into_data().unwrap_or_default()),
            _ => Self::Bytes(Bytes::new()),
        }
    }
}

struct Reqwest<'a> {
    /// Without its body.
    original: reqwest::Request,
    body: Option<KeptBody>,
    /// Copies can run at once, so each works on a clone, and hands that back as it ends.
    extensions: Mutex<&'a mut Extensions>,
    redirects: Option<&'a Redirects>,
    next: Next<'a>,
}

impl Reqwest<'_> {
    /// By hand, since `try_clone` would add over a third to the cost of the middleware.
    #[inline]
    fn copy(&self, amend: impl Fn(&mut HeaderMap)) -> reqwest::Request {
        let mut request = reqwest::Request::new(self.method().clone(), self.original.url().clone());
        *request.headers_mut() = self.headers().clone();
        *request.version_mut() = self.original.version();
        if let Some(timeout) = self.original.timeout() {
            *request.timeout_mut() = Some(*timeout);
        }
        *request.body_mut() = self.body.as_ref().map(|body| match body {
            KeptBody::Bytes(bytes) => bytes.clone().into(),
            KeptBody::Stream(stream) => Body::wrap(stream.replay()),
        });
        amend(request.headers_mut());
        request
    }
}

impl Transport for Reqwest<'_> {
    type Response = Response;
    type Body = Body;
    type Error = Error;

    fn method(&self) -> &Method {
        self.original.method()
    }

    fn headers(&self) -> &HeaderMap {
        self.original.headers()
    }

    /// reqwest itself refuses a URL that is not a `Uri`.
    fn uri(&self) -> Uri {
        self.original.url().as_str().parse().unwrap_or_default()
    }

    #[inline]
    fn extension<E: Copy + Send + Sync + 'static>(&self) -> Option<E> {
        lock(&self.extensions).get().copied()
    }

    fn host_key(&self) -> String {
        let url = self.original.url();
        address(url.host_str().unwrap_or_default(), url.port_or_known_default())
    }

    async fn send(&self, amend: impl Fn(&mut HeaderMap), _: bool) -> Reply<Self> {
        let mut extensions = lock(&self.extensions).clone();
        let outcome = self.next.clone().run(self.copy(amend), &mut extensions).await;
        **lock(&self.extensions) = extensions;
        outcome.map_err(|error| {
            let verdict = Verdict::of(&error);
            (error, verdict)
        })
    }

    fn redirect_count(&self) -> usize {
        self.redirects.map_or(0, Redirects::count)
    }

    fn allow_for_redirects(
        &self,
        verdict: Verdict,
        outcome: &Outcome<Self>,
        before: usize,
    ) -> Verdict {
        // One that is left unproven draws the warning that names `for_client`.
        let Some(redirects) = self.redirects else { return verdict.unproven() };
        let reported = outcome.as_ref().map_or_else(Error::url, |it| Some(it.url()));
        verdict.unproven().with_proof(redirects.is_direct(before, self.original.url(), reported))
    }

    fn has_whole_body(&self) -> bool {
        if let Some(KeptBody::Stream(stream)) = &self.body { stream.is_whole() } else { true }
    }

    fn reclaim_body(&self) -> bool {
        if let Some(KeptBody::Stream(stream)) = &self.body { stream.reclaim() } else { true }
    }

    fn head(response: &Response) -> (StatusCode, &HeaderMap) {
        (response.status(), response.headers())
    }

    fn extensions_of(response: &mut Response) -> &mut Extensions {
        response.extensions_mut()
    }

    fn own_error(error: impl std::error::Error + Send + Sync + 'static) -> Error {
        Error::middleware(error)
    }

    /// The error is transparent, and would hide the type of the one that it holds.
    fn as_link(error: &Error) -> Link<'_> {
        match error {
            Error::Reqwest(error) => error,
            Error::Middleware(error) => error.as_ref(),
        }
    }
}
