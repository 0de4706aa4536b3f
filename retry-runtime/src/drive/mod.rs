//! The loops around the engine, and the timers that they wait on.
//!
//! A front end makes a [`Call`], gives it its settings, and then repeats three steps: an attempt,
//! [`Call::settle`] and [`Call::commit`]. The next attempt takes the wait before it begins.

mod awaiting;
mod blocking;
#[cfg(feature = "std")]
mod hedged;
mod hookless;
#[cfg(feature = "std")]
mod race;
mod record;
mod settings;
#[cfg(feature = "std")]
mod timed;
#[cfg(feature = "std")]
mod timer;
mod wait;

use core::fmt::Display;
use core::marker::PhantomData;
use core::time::Duration;

pub use blocking::{Reply, Step};
pub use record::{Lazy, Records, Unrecorded};
pub use settings::{At, Settings};
use wait::Wait;
#[cfg(feature = "_middleware")]
pub(crate) use {
    race::{Copies, Race},
    timed::Ticketed,
    timer::Timer,
};

use crate::decision::StopReason;
use crate::engine::{Attempt, Ending, Engine, Judgement, Plan, Store};
use crate::error::RetryError;
use crate::observe;

/// How to take a front end's return type apart, and put it together.
pub trait Fallible {
    type Outcome;
    type Value;
    type Error;
    /// What an `Err` from `split` is.
    const FAILURE: Ending = Ending::Error;

    fn split(outcome: Self::Outcome) -> Result<Self::Value, Self::Error>;
    fn is_success(outcome: &Self::Outcome) -> bool;
    fn join(result: Result<Self::Value, Self::Error>) -> Self::Outcome;
    /// The error for an attempt that gave none.
    fn hold(&self, error: RetryError) -> Self::Error;
}

pub(crate) type Tried<F> = Result<<F as Fallible>::Value, <F as Fallible>::Error>;

/// One call. Its settings are types, so that those it lacks take neither room nor instructions.
/// `Running` is what an async attempt holds while it runs.
pub struct Call<F, R, S, Running = ()> {
    fallible: F,
    records: R,
    settings: S,
    running: PhantomData<fn() -> Running>,
}

impl<F, R, S, Running> Call<F, R, S, Running> {
    #[inline]
    pub(crate) fn new(fallible: F, records: R, settings: S) -> Self {
        Self { fallible, records, settings, running: PhantomData }
    }

    /// `on_retry` has given an error.
    pub(crate) fn call_retry_off(&mut self)
    where
        R: Records,
    {
        if let Some(history) = self.records.get() {
            history.stop(StopReason::HookFailed);
        }
    }

    #[inline]
    pub(crate) fn map_fallible<New>(self, new: impl FnOnce(F) -> New) -> Call<New, R, S, Running> {
        Call::new(new(self.fallible), self.records, self.settings)
    }
}

impl<F: Fallible, R: Records, S: Settings, Running> Call<F, R, S, Running> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn engine(&mut self) -> Engine<'_, R> {
        Engine { terms: self.settings.terms(), store: &mut self.records }
    }

    /// What the body and the hooks know as the attempt.
    #[inline]
    pub fn first_attempt(&mut self) -> Attempt {
        Attempt::first(&self.settings.terms())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn succeed(&mut self, value: F::Value) -> F::Outcome {
        if self.records.record().is_some() {
            R::after_failure(
                #[inline(always)]
                || self.engine().succeed(),
            );
            self.records.clear();
        } else {
            self.engine().succeed();
        }
        F::join(Ok(value))
    }

    /// Takes a value that `until` did not accept, and gives the error that stands for it.
    pub fn reject(&mut self, value: F::Value) -> F::Error {
        drop(value);
        self.end_without_error(Ending::NotReady)
    }

    #[cold]
    fn end_without_error(&mut self, ending: Ending) -> F::Error {
        self.engine().end(ending);
        let error = self.engine().history().own_error();
        self.fallible.hold(error.expect("the last attempt gave no error"))
    }

    /// What the last error was made from, if the call's own timeout can have given it.
    #[inline]
    pub fn own_error(&mut self) -> Option<RetryError> {
        S::CAN_TIME_OUT.then(|| self.engine().history().own_error()).flatten()
    }

    /// Whether `when` has a say in the last failure.
    #[inline]
    pub fn asks_when(&mut self, judgement: &Judgement) -> bool {
        self.engine().history().asks_when(judgement)
    }

    /// Says whether a retry is proposed, and so whether `on_retry` is to run.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn settle<'a>(
        &mut self,
        plan: impl Into<Plan<'a>>,
        judgement: Judgement,
        attempt: Option<&mut Attempt>,
    ) -> bool {
        R::after_failure(
            #[inline(always)]
            || self.engine().settle(plan.into(), &judgement, attempt),
        )
    }

    /// Logs the decision, and gives the call's outcome if it is to stop. Otherwise the error is
    /// dropped here, so that nothing it holds is kept through the wait.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn commit(&mut self, error: F::Error, attempt: Option<&mut Attempt>) -> Option<F::Outcome> {
        R::after_failure(
            #[inline(always)]
            || self.commit_showing(error, attempt, |_| None),
        )
    }

    /// Like `commit`, with the error's text in the log if `is_wanted`.
    pub fn commit_with_text(
        &mut self,
        error: F::Error,
        attempt: Option<&mut Attempt>,
        is_wanted: bool,
    ) -> Option<F::Outcome>
    where
        F::Error: Display,
    {
        R::after_failure(
            #[inline(always)]
            || self.commit_showing(error, attempt, |error| is_wanted.then_some(error)),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn commit_showing(
        &mut self,
        mut error: F::Error,
        attempt: Option<&mut Attempt>,
        text: impl FnOnce(&F::Error) -> Option<&dyn Display>,
    ) -> Option<F::Outcome> {
        if S::CAN_TIME_OUT && self.engine().history().was_cut_short {
            error = self.fallible.hold(RetryError::TimedOut { attempted: true });
        }
        let mut engine = self.engine();
        let decision = engine.commit(attempt);
        observe::decided(&engine.history().site, &decision, text(&error));
        match decision.next {
            Ok(wait) => {
                self.records.set_wait(Wait::Due(wait));
                None
            }
            Err(_) => {
                engine.history().close();
                Some(F::join(Err(error)))
            }
        }
    }

    /// Hands the wait over to the user's `sleep`, unless a test has made it virtual.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn take_wait(&mut self) -> Option<Duration> {
        self.records.record()?.wait.hand_over()
    }
}
