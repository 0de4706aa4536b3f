//! A request that is kept to be sent again, and the verdict on each reply to it.

use std::boxed::Box;
use std::error::Error;
use std::fmt;
use std::iter::successors;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use http::StatusCode;

use super::hooks::{Attempts, Exchange, Idempotent};
use super::safety::{Safety, has_key};
use super::transport::{Outcome, Transport};
use super::{Config, grpc};
use crate::classify::hints::Hints;
use crate::classify::{TIMED_OUT, Verdict};
use crate::clock::Moment;
use crate::error::RetryError;
use crate::guards::Pacer;
use crate::observe::Target;

/// A reply that may be retried. One such as 404 is an answer instead: the service is well.
pub(super) struct Failure<T: Transport> {
    /// What the caller gets if there is no retry.
    pub outcome: Outcome<T>,
    pub verdict: Verdict,
}

pub(super) struct Request<T> {
    pub config: Arc<Config>,
    pub transport: T,
    pub grpc_timeout: Option<Duration>,
    /// It only counts. The copies of a hedge share it, in a future that must be `Send`.
    sent: AtomicU32,
}

impl<T: Transport> Request<T> {
    #[inline]
    pub fn new(config: Arc<Config>, transport: T) -> Self {
        let grpc_timeout = grpc::timeout(transport.method(), transport.headers());
        Self { config, transport, grpc_timeout, sent: AtomicU32::new(0) }
    }

    pub fn safety(&self) -> Safety {
        let Self { config, transport, .. } = self;
        let is_marked = config.is_all_idempotent || transport.extension::<Idempotent>().is_some();
        Safety::of(transport.method(), transport.headers(), is_marked)
    }

    /// Sends one copy. The failure is boxed, so that a success is cheap to pass up.
    pub async fn send(
        &self,
        grpc_deadline: Moment,
        has_timeout: bool,
        pacer: Option<&Pacer>,
    ) -> Result<T::Response, Box<Failure<T>>> {
        let earlier_copies = self.sent.fetch_add(1, Relaxed);
        let amend = move |headers: &mut _| grpc::amend(headers, earlier_copies, grpc_deadline);
        let may_time_out = has_timeout || self.config.has_timed_out.load(Relaxed);
        let redirects_before = self.transport.redirect_count();
        let (outcome, verdict) = match self.transport.send(amend, may_time_out).await {
            Ok(response) => {
                if let Some(pacer) = pacer {
                    pacer.read_quota(T::head(&response).1);
                }
                match self.verdict_on(&response, earlier_copies > 0) {
                    Some(verdict) => (Ok(response), verdict),
                    None => return Ok(response),
                }
            }
            Err((error, built_in)) => {
                let verdict = self.ask_filter(Err(&error)).or(built_in);
                (Err(error), verdict)
            }
        };
        let verdict = self.transport.allow_for_redirects(verdict, &outcome, redirects_before);
        Err(Box::new(Failure { outcome, verdict }))
    }

    /// `None` for an answer.
    fn verdict_on(&self, response: &T::Response, is_repeat: bool) -> Option<Verdict> {
        let (status, headers) = T::head(response);
        let users = self.ask_filter(Ok(response));
        let of_status = || Hints::read(headers).verdict(status.as_u16());
        let built_in = match grpc::verdict_on_failure(headers) {
            // As in tonic, gRPC's status overrules HTTP's.
            Some(verdict) => verdict,
            None if status.as_u16() < 400 && !users.is_transient() => return None,
            // The first copy may still be running, and a later one will get its result.
            None if status == StatusCode::CONFLICT
                && is_repeat
                && has_key(self.transport.headers()) =>
            {
                Verdict::transient().or(of_status())
            }
            None => of_status(),
        };
        Some(users.or(built_in)).filter(|verdict| !verdict.is_permanent())
    }

    /// For an attempt that timed out, was refused, or had a test's fault. The user's filter has no
    /// say in a refusal.
    pub fn own_failure(&self, error: impl Error + Send + Sync + 'static) -> Failure<T> {
        let (built_in, error) = (Verdict::of(&error), T::own_error(error));
        let is_refusal = built_in.is_refusal();
        let verdict = if is_refusal { built_in } else { self.ask_filter(Err(&error)).or(built_in) };
        Failure { outcome: Err(error), verdict }
    }

    fn ask_filter(&self, outcome: Result<&T::Response, &T::Error>) -> Verdict {
        let filter = self.config.filter.as_ref();
        filter.map_or(Verdict::unknown(), |filter| filter(&self.exchange(outcome)))
    }

    pub fn exchange<'b>(&'b self, outcome: Result<&'b T::Response, &'b T::Error>) -> Exchange<'b> {
        Exchange {
            method: self.transport.method(),
            uri: self.transport.uri(),
            request_headers: self.transport.headers(),
            outcome: outcome.map(T::head).map_err(T::as_link),
        }
    }

    pub fn attempt_failed(&self, failure: &Failure<T>) {
        let error = failure.outcome.as_ref().err().map(T::as_link);
        let timed_out = failure.verdict.reason() == TIMED_OUT.reason()
            || matches!(
                error.and_then(<dyn Error>::downcast_ref),
                Some(RetryError::TimedOut { .. })
            );
        if timed_out {
            self.config.has_timed_out.store(true, Relaxed);
        }
        self.transport.attempt_failed(timed_out);
    }

    /// What events say of the request.
    pub fn target(&self) -> Target {
        let has_host = self.transport.uri().authority().is_some();
        Target {
            method: self.transport.method().as_str().into(),
            host: has_host.then(|| self.transport.host_key()),
        }
    }

    /// Tells the caller how many copies were sent.
    #[inline]
    pub fn note_attempts(&self, response: &mut T::Response) {
        if let sent @ 2.. = self.sent.load(Relaxed) {
            T::extensions_of(response).insert(Attempts(sent));
        }
    }
}

/// What a later `RetryError` shows of it. A client's own message is left out, since it has the URL.
impl<T: Transport> fmt::Display for Failure<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = self.verdict.reason().unwrap_or("error");
        match self.outcome.as_ref().map(T::head) {
            // gRPC reports its failures under a 200.
            Ok((StatusCode::OK, _)) => formatter.write_str(reason),
            Ok((status, _)) => write!(formatter, "HTTP status {status}"),
            Err(error) => {
                match successors(T::as_link(error).source(), |it| (*it).source()).last() {
                    Some(root) => write!(formatter, "{reason}: {root}"),
                    None => formatter.write_str(reason),
                }
            }
        }
    }
}
