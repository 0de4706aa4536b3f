//! One request and its retries: the loop around the engine that both kinds of client share.

use std::boxed::Box;
use std::convert::identity;

use super::drain;
use super::request::{Failure, Request};
use super::transport::{Outcome, Transport};
use crate::clock::Moment;
use crate::decision::StopReason;
use crate::engine::{Call, Copies, Ending, Plan, Settings};
use crate::guards::Hedge;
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
        .limits_of(policy)
        .attempt_timeout(config.attempt_timeout)
        .total_timeout(total_timeout)
        .breaker(guards.breaker.as_deref())
        .budget(guards.budget.as_deref())
        .bulkhead(guards.bulkhead.as_deref())
        .pacer(guards.pacer.as_deref());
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
                Some(_) => Box::pin(race(request, send, &mut call, hedge)).await,
                None => call.attempt_limited(send()).await,
            };
            #[cfg(feature = "test-util")]
            let tried = tried
                .or_else(|| Some(Err(request.own_failure(call.injected()?.0.io_error()).into())));
            match tried {
                Some(Ok(mut response)) => {
                    call.succeed();
                    request.note_attempts(&mut response);
                    return Ok(response);
                }
                Some(Err(failure)) => {
                    call.keep_text(Some(&failure));
                    failure
                }
                None => request
                    .own_failure(call.own_error().expect("it was refused or timed out"))
                    .into(),
            }
        };
        request.attempt_failed(&failure);
        call.set_target(|| request.target());

        if call.decide(Plan::new(&policy), request.safety().judge(failure.verdict)) {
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

/// One attempt, which gets a second copy if it is slow.
async fn race<T: Transport, Sending: Future<Output = Result<T::Response, Box<Failure<T>>>>>(
    request: &Request<T>,
    make: impl Fn() -> Sending,
    call: &mut Call<'_>,
    hedge: Option<&Hedge>,
) -> Option<Sending::Output> {
    let can_overlap = || request.transport.has_whole_body();
    #[expect(clippy::borrowed_box, reason = "the box is the error of a copy")]
    let judge = |_: &Call<'_>, failure: &Box<Failure<T>>| request.safety().judge(failure.verdict);
    let (split, attempt, failure) = (identity, None, Ending::Error);
    Copies { make, split, can_overlap, judge, attempt, failure }.race(call, hedge).await
}
