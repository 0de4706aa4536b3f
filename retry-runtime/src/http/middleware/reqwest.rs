//! `HttpRetry` as a reqwest middleware.

use std::boxed::Box;
use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::string::String;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use bytes::Bytes;
use http::{Extensions, Method, Version};
use http_body::Body as _;
use reqwest::{Body, Request, Response};
use reqwest_middleware::{Error, Middleware, Next};

use super::exchange::{Exchange, Transport};
use super::headers::KeptHeaders;
use super::recording::{Recording, Replay, Streamed};
use super::reply::{self, Reply};
use super::url::KeptUrl;
use super::witness::Witness;
use super::{Config, HttpRetry};
use crate::classify::Verdict;
use crate::error::RetryError;

/// Written out as `async_trait` would, which spares the crate that dependency.
impl Middleware for HttpRetry {
    fn handle<'this, 'extensions, 'next, 'all>(
        &'this self,
        mut request: Request,
        extensions: &'extensions mut Extensions,
        next: Next<'next>,
    ) -> Pin<Box<dyn Future<Output = Result<Response, Error>> + Send + 'all>>
    where
        'this: 'all,
        'extensions: 'all,
        'next: 'all,
    {
        let (config, headers) = (&*self.0, KeptHeaders::new(request.headers()));
        let transport = Reqwest {
            is_safe_to_repeat: config.is_safe_to_repeat(request.method(), &headers),
            method: request.method().clone(),
            url: KeptUrl::new(request.url()),
            version: request.version(),
            timeout: request.timeout().copied(),
            headers,
            body: request.body_mut().take().map(|body| KeptBody::new(body, config.max_kept_bytes)),
            extensions,
            next,
            run,
        };
        let witness = transport.give_body(&mut request);
        Box::pin(Exchange::begin(config, transport, |kept| kept.send(request, witness)))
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
}

/// The request is kept in parts, since `try_clone` would double the cost of a success.
struct Reqwest<'a, Run> {
    method: Method,
    url: KeptUrl,
    version: Version,
    timeout: Option<Duration>,
    headers: KeptHeaders,
    body: Option<KeptBody>,
    is_safe_to_repeat: bool,
    /// Copies can run at once, so each works on a clone, and hands that back as it ends.
    extensions: &'a mut Extensions,
    next: Next<'a>,
    /// Always [`run`]. As a field it gives that function's future a name.
    run: Run,
}

type Ran = (Result<Response, Error>, Extensions, Witness);

async fn run(
    next: Next<'_>,
    request: Request,
    mut extensions: Extensions,
    mut witness: Witness,
) -> Ran {
    let mut running = next.run(request, &mut extensions);
    let outcome = poll_fn(|context| {
        witness.look();
        running.as_mut().poll(context)
    });
    let outcome = outcome.await;
    drop(running);
    (outcome, extensions, witness)
}

impl<'a, Run, Running> Reqwest<'a, Run>
where
    Run: Fn(Next<'a>, Request, Extensions, Witness) -> Running,
{
    /// Gives the request its body, and what will show a redirect.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn give_body(&self, request: &mut Request) -> Witness {
        let mut witness = Witness::Needless;
        match &self.body {
            Some(KeptBody::Stream(stream)) => {
                *request.body_mut() = Some(stream.replay());
                witness = Witness::Stream(stream.watch());
            }
            Some(KeptBody::Bytes(bytes)) if self.is_safe_to_repeat => {
                *request.body_mut() = Some(bytes.clone().into());
            }
            Some(KeptBody::Bytes(bytes)) => witness = Witness::attach(request, bytes.clone()),
            None if self.is_safe_to_repeat => {}
            None => witness = Witness::attach(request, Bytes::new()),
        }
        witness
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn send(&self, request: Request, witness: Witness) -> Running {
        (self.run)(self.next.clone(), request, self.extensions.clone(), witness)
    }

    fn stream(&self) -> Option<&Recording<Body>> {
        match &self.body {
            Some(KeptBody::Stream(stream)) => Some(stream),
            _ => None,
        }
    }

    /// That a redirect's target did nothing says nothing of the request that was redirected.
    #[cold]
    fn failed(
        &self,
        outcome: Result<Response, Error>,
        verdict: Verdict,
        witness: &Witness,
    ) -> Reply<Response, Error> {
        let is_direct = witness.rules_out_redirect()
            && outcome.as_ref().ok().is_none_or(|answer| self.url.is(answer.url()));
        let is_doubtful = verdict.is_not_applied() && !is_direct;
        reply::failed(outcome, if is_doubtful { Verdict::transient().or(verdict) } else { verdict })
    }
}

impl<'a, Run, Running> Transport for Reqwest<'a, Run>
where
    Run: Fn(Next<'a>, Request, Extensions, Witness) -> Running,
    Running: Future<Output = Ran>,
{
    type Config = &'a Config;
    type Response = Response;
    type Error = Error;
    type Sending = Running;

    fn host_key(&self) -> String {
        self.url.host_key()
    }

    fn method(&self) -> &Method {
        &self.method
    }

    fn is_safe_to_repeat(&self, _: &Config) -> bool {
        self.is_safe_to_repeat
    }

    #[cold]
    fn resend(&mut self) -> Running {
        let mut request = Request::new(self.method.clone(), self.url.to_url());
        *request.headers_mut() = self.headers.to_map();
        *request.version_mut() = self.version;
        *request.timeout_mut() = self.timeout;
        let witness = self.give_body(&mut request);
        self.send(request, witness)
    }

    #[inline]
    fn receive(&mut self, (outcome, extensions, witness): Ran) -> Reply<Response, Error> {
        *self.extensions = extensions;
        match outcome {
            Ok(response) => match reply::verdict_on(response.status(), response.headers()) {
                None => Ok(response),
                Some(verdict) => self.failed(Ok(response), verdict, &witness),
            },
            Err(error) => {
                let verdict = Verdict::of(&error);
                self.failed(Err(error), verdict, &witness)
            }
        }
    }

    fn has_whole_body(&self) -> bool {
        self.stream().is_none_or(Recording::is_whole)
    }

    fn reclaim_body(&mut self) -> bool {
        self.stream().is_none_or(Recording::reclaim)
    }

    fn own_error(error: RetryError) -> Error {
        Error::middleware(error)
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
