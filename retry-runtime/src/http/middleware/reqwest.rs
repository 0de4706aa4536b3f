//! `HttpRetry` as a reqwest middleware.

use std::boxed::Box;
use std::io;
use std::pin::Pin;
use std::string::String;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use bytes::Bytes;
use http::{Extensions, HeaderMap, Method, Uri};
use http_body::Body as _;
use reqwest::{Body, Url};
use reqwest_middleware::{Error, Middleware, Next};

use super::recording::{Recording, Replay, Streamed};
use super::request::Request;
use super::transport::{Dispatch, Reply, Response, Transport, response_head};
use super::{HttpRetry, exchange, hosts};
use crate::classify::{Link, Verdict};
use crate::http::write::witness::{IsDirect, Witness, is_same_url};
use crate::http::write::yields;

/// Written out as `async_trait` would, which spares the crate that dependency.
impl Middleware for HttpRetry {
    fn handle<'this, 'extensions, 'next, 'all>(
        &'this self,
        mut request: reqwest::Request,
        extensions: &'extensions mut Extensions,
        next: Next<'next>,
    ) -> Pin<Box<dyn Future<Output = Result<reqwest::Response, Error>> + Send + 'all>>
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
            next,
        };
        let request = Request::new(Arc::clone(config), transport);
        Box::pin(async move { exchange::run(&request).await })
    }
}

enum KeptBody {
    Bytes(Bytes),
    Stream(Recording<Body>),
}

impl KeptBody {
    fn new(mut body: Body, limit: usize) -> Self {
        if body.size_hint().exact() == Some(0) {
            return Self::Bytes(Bytes::new());
        }
        // A body in memory gives all its bytes in one frame, without copying them.
        if body.as_bytes().is_some() {
            let polled = Pin::new(&mut body).poll_frame(&mut Context::from_waker(Waker::noop()));
            if let Poll::Ready(Some(Ok(frame))) = polled {
                return Self::Bytes(frame.into_data().unwrap_or_default());
            }
        }
        Self::Stream(Recording::new(body, limit))
    }

    fn copy(&self) -> Body {
        match self {
            Self::Bytes(bytes) => bytes.clone().into(),
            Self::Stream(stream) => stream.replay(),
        }
    }
}

struct Reqwest<'a> {
    /// Without its body.
    original: reqwest::Request,
    body: Option<KeptBody>,
    /// Copies can run at once, so each works on a clone, and hands that back as it ends.
    extensions: Mutex<&'a mut Extensions>,
    next: Next<'a>,
}

impl<'a> Reqwest<'a> {
    fn url(&self) -> &Url {
        self.original.url()
    }

    fn extensions(&self) -> MutexGuard<'_, &'a mut Extensions> {
        self.extensions.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn stream(&self) -> Option<&Recording<Body>> {
        match &self.body {
            Some(KeptBody::Stream(stream)) => Some(stream),
            _ => None,
        }
    }
}

impl Transport for Reqwest<'_> {
    type Response = reqwest::Response;
    type Error = Error;

    fn method(&self) -> &Method {
        self.original.method()
    }

    fn headers(&self) -> &HeaderMap {
        self.original.headers()
    }

    /// reqwest itself refuses a URL that is not a `Uri`.
    fn uri(&self) -> Uri {
        self.url().as_str().parse().unwrap_or_default()
    }

    fn host_key(&self) -> String {
        hosts::key(self.url().scheme(), self.url().authority())
    }

    async fn send(&self, dispatch: &Dispatch) -> Reply<Self> {
        let mut extensions = self.extensions().clone();
        let (sending, witness) = {
            let mut request = reqwest::Request::new(self.method().clone(), self.url().clone());
            *request.headers_mut() = self.headers().clone();
            dispatch.amend(request.headers_mut());
            *request.body_mut() = self.body.as_ref().map(KeptBody::copy);
            *request.version_mut() = self.original.version();
            if let Some(timeout) = self.original.timeout() {
                *request.timeout_mut() = Some(*timeout);
            }
            let witness = dispatch.watches_redirects.then(|| {
                let size = request.body().map_or(Some(0), |body| body.size_hint().exact());
                Witness::attach(request.headers_mut(), size)
            });
            (self.next.clone().run(request, &mut extensions), witness)
        };
        let mut is_direct = false;
        let outcome = match witness {
            None => sending.await,
            Some(witness) => {
                let ((outcome, never_yielded), body_lasted) =
                    witness.watch(yields::watch(sending)).await;
                is_direct = never_yielded
                    && body_lasted
                    && outcome.iter().all(|it| is_same_url(self.url().as_str(), it.url().as_str()));
                outcome
            }
        };
        if let Some(IsDirect(report)) = extensions.get_mut() {
            *report = Some(is_direct);
        }
        **self.extensions() = extensions;
        let outcome = outcome.map_err(|error| {
            let verdict = Verdict::of(&error).with_proof(is_direct);
            (error, verdict)
        });
        Reply { outcome, is_direct }
    }

    fn has_whole_body(&self) -> bool {
        self.stream().is_none_or(Recording::is_whole)
    }

    fn reclaim_body(&self) -> bool {
        self.stream().is_none_or(Recording::reclaim)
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

impl Response for reqwest::Response {
    type Body = Body;

    response_head!();

    fn into_body(self) -> Body {
        self.into()
    }
}

impl Streamed for Body {
    type ReplayError = Box<dyn std::error::Error + Send + Sync>;

    fn wrap(replay: Replay<Self>) -> Self {
        Self::wrap(replay)
    }

    fn replay_error(cause: io::Error) -> Option<Self::ReplayError> {
        Some(cause.into())
    }
}
