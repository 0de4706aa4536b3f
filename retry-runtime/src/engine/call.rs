//! One call, and the steps of its loop.

use core::fmt::Display;

use super::guards::Admission;
use super::history::{History, Slot};
use super::pause::Pause;
use super::{Attempt, Ending, Judgement, Plan, Settings};
use crate::clock::Moment;
use crate::decision::StopReason;
use crate::error::RetryError;
use crate::observe;

pub struct Call<'a> {
    pub(super) settings: &'a Settings<'a>,
    /// Empty until something goes wrong, so that a success neither builds nor drops anything.
    pub(super) history: Slot,
    /// The clock is read for this only if there is a time limit.
    pub(super) started: Moment,
    /// How the breaker admitted the first attempt.
    pub(super) admission: Admission,
    /// Whether the current attempt has been allowed to run.
    pub(super) is_running: bool,
    /// Whether a nested call may have had its effect. `None` unless the body has run under watch.
    pub(super) nested_write: Option<bool>,
}

impl Call<'static> {
    /// A call with neither guards nor time limits, whose first attempt needs no permission.
    #[inline]
    pub fn at<Marker>() -> Self {
        Self::unguarded(const { &Settings::at::<Marker>() })
    }

    #[inline(never)]
    fn unguarded(settings: &'static Settings<'static>) -> Self {
        Self::start(settings, Moment::ORIGIN, false)
    }
}

impl<'a> Call<'a> {
    pub fn new(settings: &'a Settings<'a>) -> Self {
        let started = if settings.needs_clock { Moment::now() } else { Moment::ORIGIN };
        Self::start(settings, started, true)
    }

    #[inline]
    fn start(settings: &'a Settings<'a>, started: Moment, is_guarded: bool) -> Self {
        #[cfg(feature = "test-util")]
        let (settings, is_guarded) = super::faults::prepare(settings, is_guarded);
        observe::called(settings.name);
        Self {
            settings,
            history: Slot::EMPTY,
            started,
            admission: Admission::NONE,
            is_running: !is_guarded,
            nested_write: None,
        }
    }

    /// When `total_timeout` runs out.
    #[inline]
    pub(super) fn call_ends(&self) -> Moment {
        self.settings.total_timeout.end(self.started)
    }

    pub(super) fn history(&mut self) -> &mut History {
        self.history
            .get_or_insert_with(|| History::new(self.settings, self.started, self.admission))
    }

    /// What the body knows as the attempt that is about to run.
    #[expect(clippy::needless_pass_by_value, reason = "as `decide` takes it")]
    pub fn next_attempt(&mut self, plan: Plan<'_>) -> Attempt {
        let Settings { max_elapsed, attempt_timeout, is_blocking, .. } = *self.settings;
        let mut attempt = match self.history.get_mut() {
            Some(history) => core::mem::replace(&mut history.attempt, Attempt::new(0)),
            None => {
                let limit = max_elapsed.end(self.started).min(self.call_ends());
                Attempt::first(limit, plan.most_attempts())
            }
        };
        if is_blocking && attempt_timeout.is_set() {
            self.wait_blocking();
            #[cfg(feature = "std")]
            self.wait_for_turn_early();
            attempt.limit = attempt.limit.min(attempt_timeout.end(Moment::now()));
        }
        attempt
    }

    /// Takes back what [`next_attempt`](Self::next_attempt) gave, once the attempt has failed.
    pub fn attempt_failed(&mut self, attempt: Attempt) {
        self.failed().attempt = attempt;
    }

    /// What the hooks know as the attempt.
    pub fn failed_attempt(&self) -> &Attempt {
        &self.history.get().expect("hooks run only after a failure").attempt
    }

    pub fn succeed(&mut self) {
        // A call that asked no guard, and has not failed, has nobody to tell.
        if self.admission.is_granted() || self.history.get().is_some() {
            self.report_success();
        }
    }

    #[inline(never)]
    fn report_success(&mut self) {
        let guards = &self.settings.guards;
        match self.history.get_mut() {
            Some(history) => history.succeed(guards),
            None => guards.first_attempt_succeeded(self.admission),
        }
        #[cfg(feature = "std")]
        if let Some(pacer) = guards.pacer {
            self.tell_pacer_of_success(pacer);
        }
    }

    /// Records an attempt that failed, or was refused.
    #[cold]
    pub fn fail(&mut self, ending: Ending) {
        let reset_after = self.settings.reset_after;
        self.is_running = false;
        let history = self.history();
        let ran_long = ending.body_ran() && reset_after.end(history.attempt_began).has_passed();
        history.record(ending, ran_long);
    }

    /// Records that the attempt gave an error, unless something else has ended it.
    pub fn note_error(&mut self) {
        if self.is_running {
            self.fail(Ending::Error);
        }
    }

    fn failed(&mut self) -> &mut History {
        self.note_error();
        self.history()
    }

    /// Takes a value that `until` did not accept.
    pub fn not_ready<T>(&mut self, value: T) {
        drop(value);
        self.fail(Ending::NotReady);
    }

    /// Keeps the text of the body's error, for a `RetryError` that may yet end the call.
    pub fn keep_text(&mut self, error: Option<&dyn Display>) {
        self.failed().keep_text(error);
    }

    /// Names the request in the call's events from now on.
    #[cfg(any(feature = "_middleware", all(feature = "_reqwest", not(target_family = "wasm"))))]
    pub(crate) fn set_target(&mut self, target: impl FnOnce() -> observe::Target) {
        self.history().target.get_or_insert_with(target);
    }

    /// The error for the last attempt, if the body gave none.
    pub fn own_error(&self) -> Option<RetryError> {
        self.history.get()?.own_error()
    }

    pub(crate) fn own_error_kind(&self) -> Option<&'static RetryError> {
        Some(self.own_error().filter(|_| !self.is_running)?.kind())
    }

    /// Whether `when` has a say in the last failure.
    pub fn asks_when(&self, judgement: &Judgement) -> bool {
        let is_filtered = self.history.get().is_some_and(|it| it.ending.is_filtered());
        (self.is_running || is_filtered) && judgement.allows_retry()
    }

    /// Proposes a wait, or a reason to stop. True if it is a wait, and so `on_retry` is to run.
    #[cold]
    pub fn decide(&mut self, plan: Plan<'_>, judgement: Judgement) -> bool {
        #[cfg(feature = "test-util")]
        let judgement = self.with_injected_hint(judgement);
        // A body that ran unwatched is under a filter that did not look like `NotApplied`. If it
        // is that under another name, the worst is assumed.
        let (settings, nested_write) = (self.settings, self.nested_write);
        let history = self.failed();
        let is_nested = nested_write.unwrap_or(history.ending.body_ran());
        history.decide(settings, plan, &judgement, is_nested && judgement.guards_a_write)
    }

    /// Overrules a proposed retry.
    pub(crate) fn stop(&mut self, reason: StopReason) {
        self.history().stop(reason);
    }

    /// Makes the proposal final, unless a hook has changed things, and logs it. True if the call ends.
    #[cold]
    pub fn stops(&mut self) -> bool {
        self.stops_showing(None)
    }

    /// Like [`stops`](Self::stops), with the error's text in the log.
    pub fn stops_showing(&mut self, error: Option<&dyn Display>) -> bool {
        let history = self.history();
        let decision = history.confirm();
        observe::decided(history.name, history.target.as_ref(), &decision, error);
        match decision.next {
            Ok(wait) => history.pause = Pause::Due(wait),
            Err(_) => history.close(),
        }
        #[cfg(feature = "test-util")]
        self.note_decision(&decision);
        decision.next.is_err()
    }
}
