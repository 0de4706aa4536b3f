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
use crate::classify::{Classify, Verdict};
use crate::decision::StopReason;
use crate::drive::{Call, Copies, Fallible, Lazy, Race, Ticketed};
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
    fn is_safe_to_repeat(&self, config: &Config) -> bool;
    fn send(&mut self) -> Self::Sending;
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
type RequestCall<T> = Call<Replies<T>, Lazy, RequestSettings<<T as Transport>::Config>, Ticketed>;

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

struct Sender<T: Transport> {
    transport: T,
    /// It is large, and so is left here and not carried through the engine.
    answer: Option<T::Response>,
}

impl<T: Transport> Copies<Replies<T>, RequestCall<T>> for Sender<T> {
    type Copy = T::Sending;

    #[inline]
    fn make(&mut self) -> T::Sending {
        self.transport.send()
    }

    #[inline]
    fn receive(&mut self, output: <T::Sending as Future>::Output) -> Result<(), Failed<T>> {
        self.transport.receive(output).map(|response| self.answer = Some(response))
    }

    fn can_overlap(&self) -> bool {
        self.transport.has_whole_body()
    }

    fn judge(&mut self, call: &mut RequestCall<T>, failure: &Failed<T>) -> Judgement {
        let is_safe = self.transport.is_safe_to_repeat(&call.settings().config);
        let filter: fn(&Verdict) -> Match =
            if is_safe { Match::transient } else { Match::not_applied };
        Judgement::on(failure.verdict, &[filter(&failure.verdict)])
    }
}

pin_project_lite::pin_project! {
    pub(super) struct Exchange<T: Transport> {
        #[pin]
        race: Race<Arc<Hedge>, T::Sending>,
        // `None` between attempts.
        running: Option<Ticketed>,
        call: RequestCall<T>,
        sender: Sender<T>,
    }
}

impl<T: Transport> Exchange<T> {
    #[inline]
    pub fn new(config: T::Config, transport: T) -> Self {
        let mut settings = RequestSettings::new(config);
        let hedge =
            if settings.needs_host_first() { find_guards(&mut settings, &transport) } else { None };
        let call = Call::new(Replies(PhantomData), Lazy::EMPTY, settings);
        Self {
            race: Race::new(hedge),
            running: None,
            call,
            sender: Sender { transport, answer: None },
        }
    }

    /// Gives the request's outcome if there is to be no retry.
    #[cold]
    fn review(self: Pin<&mut Self>, failure: Failed<T>) -> Option<Outcome<T>> {
        let this = self.project();
        this.race.reset();
        *this.running = None;
        let judgement = this.sender.judge(this.call, &failure);
        let policy = this.call.settings().config.policy;
        if this.call.settle(policy, judgement, None) {
            this.call.settings().config.budgets.note_retry();
            if !this.sender.transport.reclaim_body() {
                this.call.engine().history().stop(StopReason::BodyNotKept);
            }
        }
        Some(this.call.commit(failure, None)?.err()?.outcome)
    }
}

/// Gives the hedge, if this request may have one.
#[inline(never)]
fn find_guards<T: Transport>(
    settings: &mut RequestSettings<T::Config>,
    transport: &T,
) -> Option<Arc<Hedge>> {
    let key = transport.host_key();
    settings.set_host(&key);
    let config = &*settings.config;
    let hedge = config.hedges.as_ref().filter(|_| transport.is_safe_to_repeat(config))?.get(&*key);
    hedge.begin_call();
    Some(hedge)
}

impl<T: Transport> Future for Exchange<T> {
    type Output = Outcome<T>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Outcome<T>> {
        loop {
            let this = self.as_mut().project();
            let (mut race, call, sender) = (this.race, this.call, this.sender);
            let running = this.running.get_or_insert_with(|| call.begin_first());
            let tried = call.poll_attempt(running, context, |call, context| {
                let polled = race.as_mut().poll(call, context, sender);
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
                    // The caller may keep this future while it reads the response.
                    race.reset();
                    _ = call.succeed(());
                    return Poll::Ready(Ok(sender
                        .answer
                        .take()
                        .expect("a success leaves its answer")));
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
