//! One request and its retries: the loop around the engine that both kinds of client share.

use std::boxed::Box;
use std::marker::PhantomData;
use std::ops::Deref;
use std::pin::Pin;
use std::string::String;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use super::Config;
use super::hosts::RequestSettings;
use super::reply::{Failure, Reply};
use super::timeout::Timeout;
use crate::classify::Classify;
use crate::decision::StopReason;
use crate::drive::{Call, Copies, Fallible, Lazy, Race};
use crate::engine::{Judgement, Match};
use crate::error::RetryError;
use crate::guards::Hedge;
use crate::nesting;

/// A request, and the client that sends it.
pub(super) trait Transport {
    type Config: Deref<Target = Config>;
    type Response;
    type Error;
    type Sending: Future;

    fn host_key(&self) -> String;
    fn method(&self) -> &http::Method;
    fn is_safe_to_repeat(&self, config: &Config) -> bool;
    /// Makes the request afresh from what was kept of it.
    fn resend(&mut self) -> Self::Sending;
    fn receive(
        &mut self,
        output: <Self::Sending as Future>::Output,
    ) -> Reply<Self::Response, Self::Error>;
    /// Whether the whole body is at hand, so that two copies can send it at once.
    fn has_whole_body(&self) -> bool;
    /// Takes the body back from the last attempt, and says whether it can be sent again.
    fn reclaim_body(&mut self) -> bool;
    fn own_error(error: RetryError) -> Self::Error;
}

type Failed<T> = Box<Failure<<T as Transport>::Response, <T as Transport>::Error>>;
type Outcome<T> = Result<<T as Transport>::Response, <T as Transport>::Error>;
type RequestCall<T> = Call<Replies<T>, Lazy, RequestSettings<<T as Transport>::Config>, Timeout>;

struct Replies<T>(PhantomData<fn() -> T>);

impl<T: Transport> Fallible for Replies<T> {
    type Outcome = Result<(), Failed<T>>;
    type Value = ();
    type Error = Failed<T>;

    #[inline]
    fn split(reply: Self::Outcome) -> Self::Outcome {
        reply
    }

    #[inline]
    fn join(reply: Self::Outcome) -> Self::Outcome {
        reply
    }

    fn is_success(reply: &Self::Outcome) -> bool {
        reply.is_ok()
    }

    fn hold(&self, error: RetryError) -> Failed<T> {
        Box::new(Failure { verdict: error.classify(), outcome: Err(T::own_error(error)) })
    }
}

struct Sender<'a, T: Transport> {
    transport: &'a mut T,
    /// It is large, and so is left here and not carried through the engine.
    answer: &'a mut Option<T::Response>,
}

impl<T: Transport> Copies<Replies<T>, RequestCall<T>> for Sender<'_, T> {
    type Copy = T::Sending;

    #[inline]
    fn make(&mut self) -> T::Sending {
        self.transport.resend()
    }

    #[inline]
    fn receive(&mut self, output: <T::Sending as Future>::Output) -> Result<(), Failed<T>> {
        self.transport.receive(output).map(|response| *self.answer = Some(response))
    }

    fn can_overlap(&self) -> bool {
        self.transport.has_whole_body()
    }

    fn judge(&mut self, call: &mut RequestCall<T>, failure: &Failed<T>) -> Judgement {
        judge(self.transport, call, failure)
    }
}

fn judge<T: Transport>(transport: &T, call: &mut RequestCall<T>, failure: &Failed<T>) -> Judgement {
    let is_safe = transport.is_safe_to_repeat(&call.settings().config);
    let filter = if is_safe { Match::transient } else { Match::not_applied };
    Judgement::on(failure.verdict, &[filter(&failure.verdict)])
}

pin_project_lite::pin_project! {
    pub(super) struct Exchange<T: Transport> {
        #[pin]
        race: Race<Arc<Hedge>, T::Sending>,
        running: Timeout,
        call: RequestCall<T>,
        transport: T,
    }
}

impl<T: Transport> Exchange<T> {
    /// `send` sends the caller's own request. It is not called if a guard has a say first, and any
    /// attempt is then made from what was kept.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn begin(config: T::Config, transport: T, send: impl FnOnce(&T) -> T::Sending) -> Self {
        let mut settings = RequestSettings::new(config);
        let key = settings.needs_host_first().then(|| transport.host_key());
        let hedge = key.and_then(|key| {
            // A key is not enough: a server answers a concurrent duplicate with 409, which would win.
            let is_idempotent = settings.config.is_idempotent(transport.method());
            settings.set_host(&key);
            let hedge = settings.config.hedges.as_ref().filter(|_| is_idempotent)?.get(&*key);
            hedge.begin_call();
            Some(hedge)
        });
        let mut call = Call::new(Replies(PhantomData), Lazy::EMPTY, settings);
        let running = call.begin_first();
        if call.is_deferred() {
            return Self { race: Race::new(hedge), running, call, transport };
        }
        Self { race: Race::begin(hedge, || send(&transport)), running, call, transport }
    }

    /// Gives the request's outcome if there is to be no retry.
    #[cold]
    fn review(self: Pin<&mut Self>, failure: Failed<T>) -> Option<Outcome<T>> {
        let this = self.project();
        this.race.reset();
        *this.running = Timeout::default();
        let judgement = judge(this.transport, this.call, &failure);
        let policy = this.call.settings().config.policy;
        if this.call.settle(policy, judgement, None) {
            this.call.settings().config.budgets.note_retry();
            if !this.transport.reclaim_body() {
                this.call.engine().history().stop(StopReason::BodyNotKept);
            }
        }
        Some(this.call.commit(failure, None)?.err()?.outcome)
    }
}

impl<T: Transport> Future for Exchange<T> {
    type Output = Outcome<T>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Outcome<T>> {
        loop {
            let this = self.as_mut().project();
            let (mut race, call, mut answer) = (this.race, this.call, None);
            let mut sender = Sender { transport: this.transport, answer: &mut answer };
            let tried = call.poll_attempt(this.running, context, |call, context| {
                let polled = race.as_mut().poll(call, context, &mut sender);
                let settings = call.settings();
                let needs_host = match polled {
                    _ if !settings.lacks_host() => false,
                    _ if nesting::has_notes() => true,
                    Poll::Ready(Ok(())) => settings.config.budgets.may_be_drawn_on(),
                    Poll::Ready(Err(_)) => true,
                    Poll::Pending => false,
                };
                if needs_host {
                    settings.set_host(&sender.transport.host_key());
                }
                polled
            });
            match ready!(tried) {
                Ok(()) => {
                    // The caller may keep this future, and the loser must not run on in it.
                    if race.is_hedged() {
                        race.reset();
                    }
                    _ = call.succeed(());
                    return Poll::Ready(Ok(answer.expect("a success leaves its answer")));
                }
                Err(failure) => {
                    if let Some(outcome) = self.as_mut().review(failure) {
                        return Poll::Ready(outcome);
                    }
                }
            }
        }
    }
}
