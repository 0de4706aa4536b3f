//! What a call remembers once something has gone wrong.

use core::fmt::Display;
use core::mem::ManuallyDrop;
use core::time::Duration;

use super::guards::{Admission, Guards, Holdings};
use super::pause::Pause;
#[cfg(feature = "std")]
use super::turn::Pacing;
use super::waits::Waits;
use super::{Attempt, Ending, Settings};
use crate::classify::Hint;
use crate::clock::Moment;
use crate::decision::{Decision, StopReason};
use crate::error::RetryError;
use crate::name::Name;
use crate::observe;
use crate::writes;

pub(super) struct History {
    pub name: Name,
    pub target: Option<observe::Target>,
    /// How the last attempt ended.
    pub ending: Ending,
    pub attempt: Attempt,
    pub attempt_began: Moment,
    /// Whether the last attempt ran for `reset_after`.
    pub ran_long: bool,
    /// Whether the total timeout has cancelled a hook.
    pub hook_timed_out: bool,
    /// The hint in the error of a hedged copy that did not decide its attempt.
    pub hint_of_copy: Hint,
    /// Failed attempts since the call began or last made progress.
    pub streak: u32,
    /// Those of them that the breaker has yet to count as a failed call.
    pub uncounted_failures: u8,
    pub exposure: Exposure,
    pub waits: Waits,
    pub pause: Pause,
    #[cfg(feature = "std")]
    pub pacing: Pacing,
    pub held: Holdings,
    pub decision: Decision,
    #[cfg(feature = "std")]
    last_failure: Option<std::string::String>,
    has_ended: bool,
}

/// How far the call's attempts may have got.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Exposure {
    NothingRan,
    NoEffect,
    Unknown,
}

impl History {
    pub fn new(settings: &Settings<'_>, started: Moment, admission: Admission) -> Self {
        Self {
            name: settings.name,
            target: None,
            ending: Ending::Error,
            attempt: Attempt::new(1),
            attempt_began: started,
            ran_long: false,
            hook_timed_out: false,
            hint_of_copy: Hint::None,
            streak: 0,
            uncounted_failures: 0,
            exposure: Exposure::NothingRan,
            waits: Waits::new(settings, started),
            pause: Pause::Over,
            #[cfg(feature = "std")]
            pacing: Pacing::default(),
            held: Holdings::new(admission),
            decision: Decision {
                next: Ok(Duration::ZERO),
                attempts: 0,
                cause: "error",
                is_hinted: false,
                is_expected: false,
                advice: None,
                is_quiet: settings.is_quiet,
            },
            #[cfg(feature = "std")]
            last_failure: None,
            has_ended: false,
        }
    }

    pub fn record(&mut self, ending: Ending, ran_long: bool) {
        (self.ending, self.ran_long) = (ending, ran_long);
        let used = ending.uses_an_attempt().into();
        self.decision.attempts = self.decision.attempts.saturating_add(used);
        self.streak = self.streak.saturating_add(used);
        if ending.body_ran() {
            self.exposure = self.exposure.max(Exposure::NoEffect);
        }
    }

    /// The alternate form is the one in which `anyhow` prints the causes too.
    #[cfg_attr(not(feature = "std"), expect(clippy::unused_self, unused_variables))]
    pub fn keep_text(&mut self, error: Option<&dyn Display>) {
        #[cfg(feature = "std")]
        if self.ending == Ending::Error {
            self.last_failure = error.map(|error| std::format!("{error:#}"));
        }
    }

    pub fn own_error(&self) -> Option<RetryError> {
        let ending = if self.hook_timed_out { Ending::TotalTimeout } else { self.ending };
        let error = ending.to_error(self.exposure > Exposure::NothingRan)?;
        #[cfg(feature = "std")]
        if let Some(text) = &self.last_failure {
            return Some(error.after_failure(text));
        }
        Some(error)
    }

    /// Overrules the proposal.
    pub fn stop(&mut self, reason: StopReason) {
        (self.decision.next, self.decision.is_expected) = (Err(reason), false);
    }

    #[cold]
    pub fn succeed(&mut self, guards: &Guards<'_>) {
        self.has_ended = true;
        guards.succeeded(&mut self.held);
    }

    /// Ends the call without success. The guards and the enclosing calls hear of it now, and not
    /// after a slow fallback.
    pub fn close(&mut self) {
        if self.exposure == Exposure::Unknown {
            writes::note_possible_write();
        }
        self.held = Holdings::new(Admission::NONE);
        self.has_ended = true;
    }
}

/// A call that is dropped before its end has been cancelled, or has panicked.
impl Drop for History {
    fn drop(&mut self) {
        if self.has_ended || self.decision.attempts == 0 {
            return;
        }
        observe::abandoned(self.name, self.target.as_ref(), &self.decision);
        // Outside a wait, an attempt or a hook was running, and may have had its effect.
        #[cfg(feature = "std")]
        if matches!(self.pause, Pause::Over) && !self.pacing.is_waiting() {
            self.exposure = Exposure::Unknown;
        }
        self.close();
    }
}

/// Holds the history in a box where there is a heap, since a future is as large as its largest state.
pub(super) struct Slot(ManuallyDrop<Option<Stored>>);

#[cfg(feature = "std")]
type Stored = std::boxed::Box<History>;
#[cfg(not(feature = "std"))]
type Stored = History;

#[cfg_attr(
    not(feature = "std"),
    expect(clippy::needless_question_mark, clippy::useless_conversion)
)]
impl Slot {
    pub const EMPTY: Self = Self(ManuallyDrop::new(None));

    #[inline]
    pub fn get(&self) -> Option<&History> {
        Some(self.0.as_ref()?)
    }

    #[inline]
    pub fn get_mut(&mut self) -> Option<&mut History> {
        Some(self.0.as_mut()?)
    }

    pub fn get_or_insert_with(&mut self, new: impl FnOnce() -> History) -> &mut History {
        self.0.get_or_insert_with(|| new().into())
    }

    #[cold]
    #[inline(never)]
    fn clear(&mut self) {
        *self.0 = None;
    }
}

/// Written out, or every crate that retries would compile its own copy of the history's destructor.
impl Drop for Slot {
    #[inline(never)]
    fn drop(&mut self) {
        if self.0.is_some() {
            self.clear();
        }
    }
}
