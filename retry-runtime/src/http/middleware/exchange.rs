//! One request and its retries: the loop around the engine that both kinds of client share.

use std::future::poll_fn;
use std::marker::PhantomData;
use std::pin::pin;
use std::time::Duration;

use super::hosts::RequestSettings;
use super::request::{Failure, Outcome, Request};
use super::transport::Transport;
use super::{drain, grpc};
use crate::clock::Moment;
use crate::decision::StopReason;
use crate::drive::{Call, Copies, Fallible, Lazy, Race, Ticketed, Timer};
use crate::engine::{Judgement, Match};
use crate::error::RetryError;

pub(super) async fn run<T: Transport>(request: Request<'_, T>) -> Outcome<T> {
    let (config, host) = (request.config, request.transport.host_key());
    // A key is not enough: a server answers a concurrent duplicate with 409, which would win.
    let hedges = config.hedges.as_ref().filter(|_| request.safety.is_idempotent);
    let hedge = hedges.map(|hedges| hedges.get(&*host)).inspect(|hedge| hedge.begin_call());
    let total_timeout = grpc::timeout(&request.headers);
    let grpc_deadline = total_timeout.map_or(Moment::NEVER, |limit| Moment::now().after(limit));
    let settings = RequestSettings::new(config, &host, total_timeout);

    let mut call: RequestCall<'_, T> = Call::new(Replies(PhantomData), Lazy::EMPTY, settings);
    let mut attempt = call.first_attempt();
    loop {
        // One attempt. A hedge's second copy also needs `request.transport.has_whole_body()`.
        let tried = {
            let (mut running, mut race) = (call.begin_first(), pin!(Race::new(hedge.as_deref())));
            let mut sender = Sender(&request, || request.send(grpc_deadline.time_left()));
            poll_fn(|context| {
                call.poll_attempt(&mut running, context, |call, context| {
                    race.as_mut().poll(call, context, &mut sender)
                })
            })
            .await
        };
        let failure = match tried {
            Ok(response) => return request.finish(call.succeed(response).or_else(|it| it.outcome)),
            Err(failure) => failure,
        };

        if call.settle(config.policy, judge(&request, &failure), Some(&mut attempt)) {
            if !request.transport.reclaim_body() {
                call.engine().history().stop(StopReason::BodyNotKept);
            } else if let Some(hook) = &config.on_retry {
                hook(&request.exchange(failure.outcome.as_ref()), &attempt);
            }
        }
        // The engine drops the failure that it is given, so it gets a stand-in.
        if call.commit(RetryError::NotReady.into(), Some(&mut attempt)).is_some() {
            if let Some(hook) = &config.on_give_up {
                hook(&request.exchange(failure.outcome.as_ref()), &attempt);
            }
            return request.finish(failure.outcome);
        }
        if let Some(wait) = call.take_wait() {
            drain::during(sleep(wait), failure.outcome.ok(), sleep(drain::MAX_TIME)).await;
        }
    }
}

fn judge<T: Transport>(request: &Request<'_, T>, failure: &Failure<T>) -> Judgement {
    let filter = if request.safety.allows_repeat() { Match::transient } else { Match::not_applied };
    Judgement::on(failure.verdict, &[filter(&failure.verdict)])
}

async fn sleep(duration: Duration) {
    let mut timer = Timer::new(Moment::now().after(duration));
    poll_fn(|context| timer.poll(context)).await;
}

type RequestCall<'a, T> = Call<Replies<T>, Lazy, RequestSettings<'a>, Ticketed>;
type Tried<T> = Result<<T as Transport>::Response, Failure<T>>;

struct Replies<T>(PhantomData<fn() -> T>);

impl<T: Transport> Fallible for Replies<T> {
    type Outcome = Tried<T>;
    type Value = T::Response;
    type Error = Failure<T>;

    fn split(reply: Tried<T>) -> Tried<T> {
        reply
    }

    fn join(reply: Tried<T>) -> Tried<T> {
        reply
    }

    fn is_success(reply: &Tried<T>) -> bool {
        reply.is_ok()
    }

    fn hold(&self, error: RetryError) -> Failure<T> {
        error.into()
    }
}

struct Sender<'a, T, Send>(&'a Request<'a, T>, Send);

impl<T: Transport, Call, Send, Sending> Copies<Replies<T>, Call> for Sender<'_, T, Send>
where
    Send: Fn() -> Sending,
    Sending: Future<Output = Tried<T>>,
{
    type Copy = Sending;

    fn make(&mut self) -> Sending {
        (self.1)()
    }

    fn receive(&mut self, tried: Tried<T>) -> Tried<T> {
        tried
    }

    fn can_overlap(&self) -> bool {
        self.0.transport.has_whole_body()
    }

    fn judge(&mut self, _: &mut Call, failure: &Failure<T>) -> Judgement {
        judge(self.0, failure)
    }
}
