//! One request and its retries: the loop around the engine that both kinds of client share.

use std::boxed::Box;

use super::drain;
use super::request::{Failure, Request};
use super::transport::{Outcome, Transport};
use crate::clock::Moment;
use crate::decision::StopReason;
use crate::engine::{Call, Copies, Ending, Judgement, Match, Plan, Settings};
use crate::name::Name;

pub(super) async fn run<T: Transport>(request: &Request<T>) -> Outcome<T> {
    let (config, retry) = (&*request.config, request.config.retry.snapshot());
    let policy = request.transport.extension().unwrap_or(retry.settings.policy);
    let guards = config.hosts.guards(&retry, || request.transport.host_key());
    // A key is not enough: a server answers a concurrent duplicate with 409, which would win.
    let hedge = guards.hedge.as_deref().filter(|_| request.safety().is_idempotent);
    let grpc_timeout = request.grpc_timeout;
    let total_timeout = grpc_timeout.into_iter().chain(retry.settings.total_timeout).min();
    // The call's own `total_timeout` ends with the response's head, and the server's must not.
    let grpc_deadline = grpc_timeout.map_or(Moment::NEVER, |limit| Moment::now().after(limit));
    let mut settings = Settings::new(Name::Given("http"))
        .with(&retry)
        .max_elapsed_of(policy)
        .attempt_timeout(config.attempt_timeout)
        .total_timeout(total_timeout)
        .breaker(guards.breaker.as_deref())
        .budget(guards.budget.as_deref())
        .bulkhead(guards.bulkhead.as_deref())
        .pacer(guards.pacer.as_deref())
        .hints_of(policy);
    if let Some(name) = config.name {
        settings = settings.name(name);
    }

    let has_timeout =
        total_timeout.or(config.attempt_timeout).or(retry.settings.attempt_timeout).is_some();
    let pacer = guards.pacer.as_deref();
    let send = move || request.send(grpc_deadline, has_timeout, pacer);

    // Every request carries this future, so what few of them need is boxed: a race, and a wait.
    let mut call = Call::new(&settings);
    #[cfg(feature = "test-util")]
    if let Some(injector) = crate::test_util::Injector::active() {
        injector.name_request(&call, request.transport.method(), request.transport.uri().path());
    }
    loop {
        // The block keeps `tried` out of the future's state during the wait.
        let mut failure = {
            let tried = match hedge {
                Some(_) => Box::pin(call.hedged_attempt(hedge, Sender(request, send))).await,
                None => call.attempt_limited(send()).await,
            };
            #[cfg(feature = "test-util")]
            let tried =
                tried.or_else(|| Some(Err(request.own_failure(call.injected()?.0.io_error()))));
            match tried {
                Some(Ok(mut response)) => {
                    call.succeed();
                    request.note_attempts(&mut response);
                    return Ok(response);
                }
                Some(Err(failure)) => {
                    call.fail(Ending::Error);
                    call.keep_text(Some(&failure));
                    failure
                }
                None => request.own_failure(call.own_error().expect("it was refused or timed out")),
            }
        };
        request.attempt_failed(&failure);
        call.set_target(|| request.target());

        if call.decide(Plan::new(&policy), judge(request, &failure)) {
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
            if let Ok(response) = &mut failure.outcome {
                request.note_attempts(response);
            }
            return failure.outcome;
        }
        Box::pin(drain::during(call.wait(), failure.outcome.ok().map(Into::into))).await;
    }
}

fn judge<T: Transport>(request: &Request<T>, failure: &Failure<T>) -> Judgement {
    let filter = if request.safety().allows_repeat { Match::TRANSIENT } else { Match::NOT_APPLIED };
    Judgement::on(failure.verdict, &[filter])
}

type Tried<T> = Result<<T as Transport>::Response, Failure<T>>;

struct Sender<'a, T, Send>(&'a Request<T>, Send);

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
