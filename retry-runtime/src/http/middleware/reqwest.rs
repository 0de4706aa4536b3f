//! `HttpRetry` as a reqwest middleware.

use std::boxed::Box;
use std::pin::Pin;
use std::string::String;
use std::sync::{Arc, Mutex};

use http::{Extensions, HeaderMap, Method, StatusCode, Uri};
use http_body_util::BodyExt;
use reqwest::{Body, Response};
use reqwest_middleware::{Error, Middleware, Next};

use super::recording::Recording;
use super::request::Request;
use super::transport::{Dispatch, Reply, Transport};
use super::{HttpRetry, exchange, hosts, lock};
use crate::classify::{Link, Verdict};
use crate::http::BoxedBody;
use crate::http::write::WriteClient;
use crate::http::write::redirects::Redirects;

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
        let stream = request.body_mut().take_if(|body| body.as_bytes().is_none());
        let stream = stream.map(|body| body.map_err(Into::into).boxed_unsync());
        let transport = Reqwest {
            original: request,
            stream: stream.map(|body| Recording::new(body, config.max_kept_bytes)),
            extensions: Mutex::new(extensions),
            redirects: config.redirects.as_deref(),
            next,
        };
        let request = Request::new(Arc::clone(config), transport);
        Box::pin(async move { exchange::run(&request).await })
    }
}

struct Reqwest<'a> {
    /// Without its body, if that is a stream.
    original: reqwest::Request,
    stream: Option<Recording<BoxedBody>>,
    /// Copies can run at once, so each works on a clone, and hands that back as it ends.
    extensions: Mutex<&'a mut Extensions>,
    redirects: Option<&'a Redirects>,
    next: Next<'a>,
}

impl Reqwest<'_> {
    fn copy(&self, dispatch: &Dispatch) -> reqwest::Request {
        let mut request = self.original.try_clone().expect("it holds no stream");
        if let Some(stream) = &self.stream {
            *request.body_mut() = Some(Body::wrap(stream.replay()));
        }
        dispatch.amend(request.headers_mut());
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

    fn extension<E: Copy + Send + Sync + 'static>(&self) -> Option<E> {
        lock(&self.extensions).get().copied()
    }

    fn host_key(&self) -> String {
        hosts::key(self.original.url().scheme(), self.original.url().authority())
    }

    async fn send(&self, dispatch: &Dispatch) -> Reply<Self> {
        let mut extensions = lock(&self.extensions).clone();
        let before = self.redirects.map(Redirects::count);
        let outcome = self.next.clone().run(self.copy(dispatch), &mut extensions).await;
        **lock(&self.extensions) = extensions;
        let is_direct = self.redirects.zip(before).map(|(redirects, before)| {
            let reported = outcome.as_ref().map_or_else(Error::url, |it| Some(it.url()));
            redirects.is_direct(before, self.original.url(), reported)
        });
        let allow_for_redirects: fn(Verdict) -> Verdict = match is_direct {
            Some(true) => |verdict| verdict.with_proof(true),
            Some(false) => |verdict| verdict.unproven().with_proof(false),
            // Left unproven, which is what draws the warning that names `for_client`.
            None => Verdict::unproven,
        };
        let outcome = outcome.map_err(|error| {
            let verdict = Verdict::of(&error);
            (error, verdict)
        });
        Reply { outcome, allow_for_redirects }
    }

    fn has_whole_body(&self) -> bool {
        self.stream.as_ref().is_none_or(Recording::is_whole)
    }

    fn reclaim_body(&self) -> bool {
        self.stream.as_ref().is_none_or(Recording::reclaim)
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
