//! Where a test's faults enter a call. Their state is the virtual clock's, so that no call grows.

use std::boxed::Box;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::guards::Guards;
use super::{Call, Ending, Judgement, Settings};
use crate::classify::Verdict;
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
    pub(super) fn announce(&self, due: Option<Moment>) {
        let is_first = self.history.get().is_none_or(|history| history.decision.attempts == 0);
        let known = if is_first { None } else { self.watched() };
        let watched = known.or_else(|| {
            Injector::active()?;
            Watched::begin(self.address(), self.settings.name.as_str())
        });
        if let Some(watched) = watched {
            watched.begin_attempt(due);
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
        self.poll_copy(0, body, context).map(Result::ok)
    }

    /// The same for either copy of a race, with the verdict on the fault.
    pub(super) fn poll_copy<Body: Future>(
        &self,
        copy: usize,
        body: Pin<&mut Body>,
        context: &mut Context<'_>,
    ) -> Poll<Result<Body::Output, Verdict>> {
        let Some(watched) = self.watched() else { return body.poll(context).map(Ok) };
        watched.poll_copy(copy, body, context).map_err(Fault::verdict)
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
}
