//! A request that is kept to be sent again, and the verdict on each reply to it.

use std::error::Error;
use std::fmt;
use std::iter::successors;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use http::{HeaderMap, Method, StatusCode};

use super::hooks::{Attempts, Exchange};
use super::safety::Safety;
use super::transport::{Reply, Response, Transport};
use super::{Config, grpc};
use crate::classify::hints::Hints;
use crate::classify::{Classify, TIMED_OUT, Verdict};
use crate::error::RetryError;
use crate::observe::Target;

pub(super) type Outcome<T> = Result<<T as Transport>::Response, <T as Transport>::Error>;

/// A reply that may be retried. One such as 404 is an answer instead: the service is well.
pub(super) struct Failure<T: Transport> {
    /// What the caller gets if there is no retry.
    pub outcome: Outcome<T>,
    pub verdict: Verdict,
}

pub(super) struct Request<'a, T> {
    pub config: &'a Config,
    pub transport: T,
    pub method: Method,
    pub headers: HeaderMap,
    pub safety: Safety,
    /// It only counts. The copies of a hedge share it, in a future that must be `Send`.
    sent: AtomicU32,
}

impl<'a, T: Transport> Request<'a, T> {
    pub fn new(
        config: &'a Config,
        transport: T,
        (method, headers): (Method, HeaderMap),
        safety: Safety,
    ) -> Self {
        Self { config, transport, method, headers, safety, sent: AtomicU32::new(0) }
    }

    /// Sends one copy. `grpc_timeout` is what is left of a gRPC call's time.
    pub async fn send(&self, grpc_timeout: Option<Duration>) -> Result<T::Response, Failure<T>> {
        let (earlier, mut headers) = (self.sent.fetch_add(1, Relaxed), self.headers.clone());
        if earlier > 0 {
            grpc::set_previous_attempts(&mut headers, earlier);
        }
        if let Some(left) = grpc_timeout {
            grpc::set_timeout(&mut headers, left);
        }
        let reply = self.transport.send(self.method.clone(), headers).await;
        self.judge(reply, earlier > 0)
    }

    fn judge(&self, reply: Reply<T>, is_repeat: bool) -> Result<T::Response, Failure<T>> {
        let (verdict, outcome) = match reply.outcome {
            Ok(response) => match self.verdict_on(&response, is_repeat) {
                Some(verdict) => (verdict, Ok(response)),
                None => return Ok(response),
            },
            Err((error, built_in)) => (self.ask_filter(Err(&error)).or(built_in), Err(error)),
        };
        // That a redirect's target did nothing says nothing of the request that was redirected.
        let verdict = if reply.is_direct { verdict } else { verdict.maybe_applied() };
        Err(Failure { outcome, verdict })
    }

    /// `None` for an answer.
    fn verdict_on(&self, response: &T::Response, is_repeat: bool) -> Option<Verdict> {
        let (status, headers) = (response.status(), response.headers());
        let users = self.ask_filter(Ok(response));
        let of_status = || Hints::read(headers).verdict(status.as_u16());
        let built_in = match grpc::verdict_on_failure(headers) {
            // As in tonic, gRPC's status overrules HTTP's.
            Some(verdict) => verdict,
            None if status.as_u16() < 400 && !users.is_transient() => return None,
            // The first copy may still be running, and a later one will get its result.
            None if status == StatusCode::CONFLICT && is_repeat && self.safety.has_key => {
                Verdict::transient().or(of_status())
            }
            None => of_status(),
        };
        Some(users.or(built_in)).filter(|verdict| !verdict.is_permanent())
    }

    /// For an attempt that timed out or was refused. Only a timeout is the filter's to judge.
    pub fn own_failure(&self, error: RetryError) -> Failure<T> {
        let (built_in, is_timeout) =
            (error.classify(), matches!(error, RetryError::TimedOut { .. }));
        let error = T::own_error(error);
        let verdict = if is_timeout { self.ask_filter(Err(&error)).or(built_in) } else { built_in };
        Failure { outcome: Err(error), verdict }
    }

    pub fn ask_filter(&self, outcome: Result<&T::Response, &T::Error>) -> Verdict {
        let filter = self.config.filter.as_ref();
        filter.map_or(Verdict::unknown(), |filter| filter(&self.exchange(outcome)))
    }

    pub fn exchange<'b>(&'b self, outcome: Result<&'b T::Response, &'b T::Error>) -> Exchange<'b> {
        Exchange {
            method: &self.method,
            uri: self.transport.uri(),
            request_headers: &self.headers,
            outcome: outcome.map(|it| (it.status(), it.headers())).map_err(T::as_link),
        }
    }

    /// What events say of the request.
    pub fn target(&self) -> Target {
        let has_host = self.transport.uri().authority().is_some();
        Target {
            method: self.method.as_str().into(),
            host: has_host.then(|| self.transport.host_key()),
        }
    }

    /// Makes an outcome ready for the caller.
    pub fn finish(&self, mut outcome: Outcome<T>) -> Outcome<T> {
        if let (Ok(response), sent @ 2..) = (&mut outcome, self.sent.load(Relaxed)) {
            response.extensions_mut().insert(Attempts(sent));
        }
        outcome
    }
}

impl<T: Transport> Failure<T> {
    pub fn is_timeout(&self) -> bool {
        let error = self.outcome.as_ref().err().map(T::as_link);
        matches!(error.and_then(<dyn Error>::downcast_ref), Some(RetryError::TimedOut { .. }))
            || self.verdict.reason() == TIMED_OUT.reason()
    }
}

/// What a later `RetryError` shows of it. A client's own message is left out, since it has the URL.
impl<T: Transport> fmt::Display for Failure<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = self.verdict.reason().unwrap_or("error");
        match &self.outcome {
            // gRPC reports its failures under a 200.
            Ok(response) if response.status() == StatusCode::OK => formatter.write_str(reason),
            Ok(response) => write!(formatter, "HTTP status {}", response.status()),
            Err(error) => {
                match successors(T::as_link(error).source(), |it| (*it).source()).last() {
                    Some(root) => write!(formatter, "{reason}: {root}"),
                    None => formatter.write_str(reason),
                }
            }
        }
    }
}
