//! `HttpRetry` as a reqwest middleware.

use std::boxed::Box;
use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::string::String;
use std::sync::{Mutex, MutexGuard, PoisonError};

use http::Extensions;
use http_body::Body as _;
use reqwest::{Body, Request, Response, Url};
use reqwest_middleware::{Error, Middleware, Next};

use super::exchange::{Exchange, Transport};
use super::recording::{Recording, Replay, Streamed};
use super::reply::{self, Reply};
use super::witness::Witness;
use super::{Config, HttpRetry, hosts};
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
        Box::pin(async move {
            let config = &*self.0;
            let stream = request.body_mut().take_if(|body| body.as_bytes().is_none());
            let stream = stream.filter(|body| body.size_hint().exact() != Some(0));
            let kept = KeptRequest {
                config,
                is_safe_to_repeat: config.is_safe_to_repeat(request.method(), request.headers()),
                request: &request,
                stream: stream.map(|stream| Recording::new(stream, config.max_kept_bytes)),
                extensions: Mutex::new(extensions),
                next,
            };
            kept.exchange().await
        })
    }
}

struct KeptRequest<'a> {
    config: &'a Config,
    is_safe_to_repeat: bool,
    /// Without its body, if that is a stream.
    request: &'a Request,
    stream: Option<Recording<Body>>,
    /// Copies can run at once, so each works on a clone, and hands that back as it ends.
    extensions: Mutex<&'a mut Extensions>,
    next: Next<'a>,
}

impl<'a> KeptRequest<'a> {
    /// rustc cannot prove this `Send` from inside an `async` block.
    #[inline]
    fn exchange(&self) -> impl Future<Output = Result<Response, Error>> + Send {
        Exchange::new(self.config, Reqwest { kept: self, send: Self::send })
    }

    async fn send(&self) -> Reply<Response, Error> {
        let mut extensions = self.extensions().clone();
        let (mut sending, mut witness) = {
            let mut request = self.request.try_clone().expect("a stream has been taken out");
            let witness = match &self.stream {
                Some(stream) => {
                    *request.body_mut() = Some(stream.replay());
                    Some(Witness::Stream(stream.watch()))
                }
                None => (!self.is_safe_to_repeat).then(|| Witness::attach(&mut request)),
            };
            (self.next.clone().run(request, &mut extensions), witness)
        };
        let outcome = poll_fn(|context| {
            if let Some(witness) = &mut witness {
                witness.look();
            }
            sending.as_mut().poll(context)
        })
        .await;
        drop(sending);
        **self.extensions() = extensions;
        match outcome {
            Ok(response) => match reply::verdict_on(response.status(), response.headers()) {
                None => Ok(response),
                Some(verdict) => self.failed(Ok(response), verdict, witness),
            },
            Err(error) => {
                let verdict = Verdict::of(&error);
                self.failed(Err(error), verdict, witness)
            }
        }
    }

    /// That a redirect's target did nothing says nothing of the request that was redirected.
    #[cold]
    fn failed(
        &self,
        outcome: Result<Response, Error>,
        verdict: Verdict,
        witness: Option<Witness>,
    ) -> Reply<Response, Error> {
        let asked = without_fragment(self.request.url());
        let is_direct = witness.is_none_or(|witness| witness.rules_out_redirect())
            && outcome.as_ref().ok().is_none_or(|answer| without_fragment(answer.url()) == asked);
        let is_doubtful = verdict.is_not_applied() && !is_direct;
        reply::failed(outcome, if is_doubtful { Verdict::transient().or(verdict) } else { verdict })
    }

    fn extensions(&self) -> MutexGuard<'_, &'a mut Extensions> {
        self.extensions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn without_fragment(url: &Url) -> &str {
    url.as_str().split_once('#').map_or(url.as_str(), |(before, _)| before)
}

/// `send` is a field only to give its future a name.
struct Reqwest<'a, 'b, Sender> {
    kept: &'b KeptRequest<'a>,
    send: Sender,
}

impl<'a, 'b, Sender, Sending> Transport for Reqwest<'a, 'b, Sender>
where
    Sender: Fn(&'b KeptRequest<'a>) -> Sending,
    Sending: Future<Output = Reply<Response, Error>>,
{
    type Config = &'b Config;
    type Response = Response;
    type Error = Error;
    type Sending = Sending;

    fn host_key(&self) -> String {
        let url = self.kept.request.url();
        hosts::key(url.host_str().unwrap_or_default(), url.port_or_known_default())
    }

    fn is_safe_to_repeat(&self, _: &Config) -> bool {
        self.kept.is_safe_to_repeat
    }

    #[inline]
    fn send(&mut self) -> Sending {
        (self.send)(self.kept)
    }

    fn has_whole_body(&self) -> bool {
        self.kept.stream.as_ref().is_none_or(Recording::is_whole)
    }

    fn reclaim_body(&mut self) -> bool {
        self.kept.stream.as_ref().is_none_or(Recording::reclaim)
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
