//! One request and its retries: the loop around the engine that both kinds of client share.

use std::future::poll_fn;
use std::pin::pin;
use std::time::Duration;

use super::request::{Failure, Outcome, Request};
use super::transport::Transport;
use super::{drain, grpc};
use crate::clock::Moment;
use crate::decision::StopReason;
use crate::engine::{Call, Copies, Ending, Judgement, Match, Plan, Settings};
use crate::name::Name;
use crate::timer::Timer;

pub(super) async fn run<T: Transport>(request: Request<'_, T>) -> Outcome<T> {
    let (config, host) = (request.config, request.transport.host_key());
    // A key is not enough: a server answers a concurrent duplicate with 409, which would win.
    let hedges = config.hedges.as_ref().filter(|_| request.safety.is_idempotent);
    let hedge = hedges.map(|hedges| hedges.get(&*host));
    let budget = config.budgets.as_ref().map(|budgets| budgets.get(&*host));
    let breaker = config.breakers.as_ref().map(|breakers| breakers.get(&*host));
    let total_timeout = grpc::timeout(&request.headers);
    let grpc_deadline = total_timeout.map_or(Moment::NEVER, |limit| Moment::now().after(limit));
    let settings = Settings::new(Name::Given(config.name))
        .max_elapsed_of(config.policy)
        .attempt_timeout(config.attempt_timeout)
        .total_timeout(total_timeout)
        .budget(budget.as_deref())
        .breaker(breaker.as_deref());

    let mut call = Call::new(&settings);
    loop {
        let sender = Sender(&request, || request.send(grpc_deadline.time_left()));
        let failure = match call.hedged_attempt(hedge.as_deref(), sender).await {
            Some(Ok(response)) => {
                call.succeed();
                return request.finish(Ok(response));
            }
            Some(Err(failure)) => {
                call.fail(Ending::Error);
                failure
            }
            None => call.own_error().expect("the attempt was refused or cancelled").into(),
        };

        if call.decide(Plan::new(&config.policy), judge(&request, &failure)) {
            if !request.transport.reclaim_body() {
                call.stop(StopReason::BodyNotKept);
            } else if let Some(hook) = &config.on_retry {
                hook(&request.exchange(failure.outcome.as_ref()), call.failed_attempt());
            }
        }
        if call.stops() {
            if let Some(hook) = &config.on_give_up {
                hook(&request.exchange(failure.outcome.as_ref()), call.failed_attempt());
            }
            return request.finish(failure.outcome);
        }
        drain::during(call.wait(), failure.outcome.ok(), sleep(drain::MAX_TIME)).await;
    }
}

fn judge<T: Transport>(request: &Request<'_, T>, failure: &Failure<T>) -> Judgement {
    let filter = if request.safety.allows_repeat() { Match::transient } else { Match::not_applied };
    Judgement::on(failure.verdict, &[filter(&failure.verdict)])
}

async fn sleep(duration: Duration) {
    let mut timer = pin!(Timer::new(Moment::now().after(duration)));
    poll_fn(|context| timer.as_mut().poll(context)).await;
}

type Tried<T> = Result<<T as Transport>::Response, Failure<T>>;

struct Sender<'a, T, Send>(&'a Request<'a, T>, Send);

impl<T: Transport, Send, Sending> Copies for Sender<'_, T, Send>
where
    Send: Fn() -> Sending,
    Sending: Future<Output = Tried<T>>,
{
    type Copy = Sending;
    type Value = T::Response;
    type Error = Failure<T>;
    const FAILURE: Ending = Ending::Error;

    fn make(&mut self) -> Sending {
        (self.1)()
    }

    fn receive(&mut self, tried: Tried<T>) -> Tried<T> {
        tried
    }

    fn can_overlap(&self) -> bool {
        self.0.transport.has_whole_body()
    }

    fn judge(&mut self, _: &Call<'_>, failure: &Failure<T>) -> Judgement {
        judge(self.0, failure)
    }
}
