//! Where a test's faults enter a call. Their state is the virtual clock's, so that no call grows.

use std::boxed::Box;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use super::begin::Ticket;
use super::guards::Guards;
use super::{Call, Copies, Ending, Judgement, Match, Settings};
use crate::clock::Moment;
use crate::clock::simulation::Simulation;
use crate::decision::Decision;
use crate::guards::{Budget, CircuitBreaker, Pacer};
use crate::test_util::{Fault, Injector, RaceStage, Watched};

/// The settings to go on with, and whether the first attempt is to go through `begin`.
///
/// A sweep's faults go to fresh guards. A `static` budget would run dry, and hide a repeat in a
/// later run, and a `static` breaker would open for every other test.
pub(super) fn prepare<'a>(
    settings: &'a Settings<'a>,
    is_guarded: bool,
) -> (&'a Settings<'a>, bool) {
    let Some(injector) = Injector::active() else { return (settings, is_guarded) };
    let Guards { breaker, budget, pacer, .. } = settings.guards;
    if !injector.is_on_trial() || (breaker.is_none() && budget.is_none() && pacer.is_none()) {
        return (settings, true);
    }
    let isolated = settings
        .breaker(breaker.map(|it| injector.twin(it, CircuitBreaker::has_settings_of)))
        .budget(budget.map(|it| injector.twin(it, Budget::has_settings_of)))
        .pacer(pacer.map(|it| injector.twin(it, Pacer::has_settings_of)));
    (Box::leak(Box::new(isolated)), true)
}

impl Call<'_> {
    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    fn watched(&self) -> Option<Watched> {
        Watched::at(self.address())
    }

    /// Takes the answer to a request for an attempt, before a refusal is recorded.
    pub(super) fn announce(&self, ticket: Option<&Ticket>) {
        let is_first = self.history.get().is_none_or(|history| history.decision.attempts == 0);
        let known = if is_first { None } else { self.watched() };
        let watched = known.or_else(|| {
            Injector::active()?;
            Watched::begin(self.address(), self.settings.name.as_str())
        });
        if let Some(watched) = watched {
            watched.begin_attempt(ticket.map(|ticket| ticket.due));
        }
    }

    /// Runs a sync body, and gives `None` if a fault takes the place of its output.
    pub(super) fn run_with_faults<T>(&mut self, body: impl FnOnce() -> T) -> Option<T> {
        let Some(watched) = self.watched() else { return Some(body()) };
        match watched.blocking_fault() {
            Some(Fault::Refused | Fault::Throttled(_)) => None,
            Some(Fault::Hang) => {
                self.hang_blocking(&watched);
                None
            }
            fault => {
                let _in_body = watched.enter_body();
                Some(body()).filter(|_| fault.is_none())
            }
        }
    }

    /// A sync body cannot be cancelled. It is taken to give up when its `time_left()` is spent.
    fn hang_blocking(&mut self, watched: &Watched) {
        let Settings { attempt_timeout, max_elapsed, is_blocking, .. } = *self.settings;
        let limit = self.history.get().map_or(max_elapsed.end(self.started), |it| it.waits.limit());
        let due = limit.min(attempt_timeout.end(Moment::now()));
        let Some(time) = Simulation::current().filter(|_| is_blocking && due != Moment::NEVER)
        else {
            watched.fail(
                "would hang for ever under `Fault::Hang`: a sync function has a timeout only from \
                 a `Retry` in `with`. For the timeout of its own socket, inject `Fault::ReplyLost`",
            );
        };
        time.advance_to(due);
        self.fail(Ending::AttemptTimeout);
    }

    /// Polls an async body, and gives `None` if a fault takes the place of its output.
    pub(super) fn poll_with_faults<Body: Future>(
        &self,
        body: Pin<&mut Body>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Body::Output>> {
        poll_copy(self.address(), 0, body, context).map(Result::ok)
    }

    pub(super) fn note_race(&self, second_is_due: Option<Moment>, has_both: bool) {
        let otherwise = if has_both { RaceStage::Both } else { RaceStage::Alone };
        if let Some(watched) = self.watched() {
            watched.note_race(second_is_due.map_or(otherwise, RaceStage::SecondIsDue));
        }
    }

    /// For an attempt that gave nothing: the fault that is the cause, unless a guard or a timeout is.
    pub(crate) fn injected(&self) -> Option<(Fault, Watched)> {
        let watched = self.watched().filter(|_| self.is_running)?;
        Some((watched.injected()?, watched))
    }

    /// Adds the hint that an error made from a `RetryError` has no room for.
    pub(super) fn with_injected_hint(&self, mut judgement: Judgement) -> Judgement {
        if let Some(Fault::Throttled(wait)) = self.watched().and_then(|it| it.injected()) {
            judgement.verdict = judgement.verdict.and_throttled().after(wait);
        }
        judgement
    }

    pub(super) fn note_decision(&self, decision: &Decision) {
        if let (Err(reason), Some(watched)) = (decision.next, self.watched()) {
            watched.gave_up(reason);
        }
    }

    pub(super) fn with_faults<C>(&self, copies: C) -> Faulty<C> {
        Faulty { copies, address: self.address(), made: 0 }
    }
}

fn poll_copy<Body: Future>(
    address: usize,
    copy: usize,
    mut body: Pin<&mut Body>,
    context: &mut Context<'_>,
) -> Poll<Result<Body::Output, Fault>> {
    let Some(watched) = Watched::at(address) else { return body.poll(context).map(Ok) };
    let mut output = None;
    let mut poll = |context: &mut Context<'_>| {
        body.as_mut().poll(context).map(|finished| output = Some(finished))
    };
    Poll::Ready(match ready!(watched.poll_copy(copy, context, &mut poll)) {
        Some(fault) => Err(fault),
        None => Ok(output.expect("with no fault, the body has ended")),
    })
}

/// The copies of a race, each of which may have a fault of its own.
pub(super) struct Faulty<C> {
    copies: C,
    address: usize,
    made: usize,
}

pub(super) enum CopyError<E> {
    Own(E),
    Injected(Fault),
}

/// `None` if a fault decided the race.
pub(super) fn unless_injected<T, E>(tried: Result<T, CopyError<E>>) -> Option<Result<T, E>> {
    match tried {
        Ok(value) => Some(Ok(value)),
        Err(CopyError::Own(error)) => Some(Err(error)),
        Err(CopyError::Injected(_)) => None,
    }
}

pin_project_lite::pin_project! {
    pub(super) struct FaultyCopy<Body> {
        #[pin]
        body: Body,
        address: usize,
        copy: usize,
    }
}

impl<Body: Future> Future for FaultyCopy<Body> {
    type Output = Result<Body::Output, Fault>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        poll_copy(*this.address, *this.copy, this.body, context)
    }
}

impl<C: Copies> Copies for Faulty<C> {
    type Copy = FaultyCopy<C::Copy>;
    type Value = C::Value;
    type Error = CopyError<C::Error>;
    const FAILURE: Ending = C::FAILURE;

    fn make(&mut self) -> Self::Copy {
        let copy = self.made;
        self.made += 1;
        FaultyCopy { body: self.copies.make(), address: self.address, copy }
    }

    fn receive(&mut self, output: <Self::Copy as Future>::Output) -> Result<C::Value, Self::Error> {
        self.copies.receive(output.map_err(CopyError::Injected)?).map_err(CopyError::Own)
    }

    fn can_overlap(&self) -> bool {
        self.copies.can_overlap()
    }

    fn is_applied(&self) -> bool {
        self.copies.is_applied()
    }

    /// A fault ends only its own copy, and gets an error only if it decides the attempt.
    fn judge(&mut self, call: &Call<'_>, error: &Self::Error) -> Judgement {
        match error {
            CopyError::Own(error) => self.copies.judge(call, error),
            CopyError::Injected(fault) => Judgement::on(fault.verdict(), &[Match::ANY]),
        }
    }
}
