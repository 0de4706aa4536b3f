//! What a call remembers once something has gone wrong.

use core::time::Duration;

use super::standing::Holdings;
use super::waits::Waits;
use super::{Ending, Judgement};
use crate::classify::Hint;
use crate::decision::{Decision, StopReason};
use crate::error::RetryError;
use crate::nesting::{self, Notes};
use crate::site::Site;

/// Where a driver keeps a call's history.
pub trait Store {
    fn get(&mut self) -> Option<&mut History>;
    fn get_or_start(&mut self, site: Site) -> &mut History;
}

pub struct History {
    pub(crate) site: Site,
    pub(crate) ending: Ending,
    /// Whether the last attempt ran for `reset_after`.
    pub(super) ran_long: bool,
    /// Whether the total timeout has cancelled a hook.
    pub(crate) was_cut_short: bool,
    pub(super) hint_of_copy: Hint,
    /// Failed attempts since the call began or last made progress.
    pub(super) streak: u32,
    /// Those of them that the breaker has heard to be failing, since it last counted the call.
    pub(super) failing: u8,
    pub(super) exposure: Exposure,
    pub(super) waits: Waits,
    pub(super) held: Holdings,
    pub(crate) notes: Notes,
    pub(super) decision: Decision,
    is_open: bool,
}

/// How far the call's attempts may have got.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Exposure {
    NothingRan,
    NoEffect,
    Unknown,
}

impl History {
    #[inline]
    pub(crate) fn new(site: Site) -> Self {
        Self {
            site,
            ending: Ending::Error,
            ran_long: false,
            was_cut_short: false,
            hint_of_copy: Hint::None,
            streak: 0,
            failing: 0,
            exposure: Exposure::NothingRan,
            waits: Waits::new(),
            held: Holdings::NONE,
            notes: Notes::default(),
            decision: Decision {
                next: Ok(Duration::ZERO),
                attempts: 0,
                cause: "error",
                is_hinted: false,
                is_expected: false,
            },
            is_open: true,
        }
    }

    #[inline]
    pub(super) fn record(&mut self, ending: Ending, ran_long: bool) {
        (self.ending, self.ran_long) = (ending, ran_long);
        let used = ending.uses_an_attempt().into();
        self.decision.attempts = self.decision.attempts.saturating_add(used);
        self.streak = self.streak.saturating_add(used);
        if ending.body_ran() {
            self.exposure = self.exposure.max(Exposure::NoEffect);
        }
    }

    /// The error to give for the last attempt, if the body gave none.
    #[inline]
    pub(crate) fn own_error(&self) -> Option<RetryError> {
        self.ending.to_error(self.exposure > Exposure::NothingRan)
    }

    /// Whether `when` has a say in this failure.
    #[inline]
    pub(crate) fn asks_when(&self, judgement: &Judgement) -> bool {
        self.ending.is_filtered() && judgement.allows_retry()
    }

    /// The call is being dropped while an attempt or a hook runs, which may have had its effect.
    pub(crate) fn interrupt(&mut self) {
        self.exposure = Exposure::Unknown;
    }

    /// Whether the call stopped because its next wait did not fit its own time limits.
    #[cfg(feature = "std")]
    pub(crate) fn is_out_of_time(&self) -> bool {
        self.decision.next == Err(StopReason::TimeLimit)
    }

    /// Overrules the proposal.
    pub(crate) fn stop(&mut self, reason: StopReason) {
        (self.decision.next, self.decision.is_expected) = (Err(reason), false);
    }

    /// The attempts so far, if the call has had a failure and has not ended.
    #[inline]
    pub(crate) fn open_attempts(&self) -> Option<u32> {
        Some(self.decision.attempts).filter(|attempts| self.is_open && *attempts > 0)
    }

    /// Ends the call without success, and tells the guards and the enclosing calls. They hear of it
    /// now, and not after a slow fallback.
    pub(crate) fn close(&mut self) {
        use StopReason::{AttemptsExhausted, HeldBack, ScheduleEnded, TimeLimit, TotalTimeout};

        if self.exposure == Exposure::Unknown {
            nesting::note_applied();
        }
        let ran_out = matches!(
            self.decision.next,
            Err(AttemptsExhausted | HeldBack | ScheduleEnded | TimeLimit | TotalTimeout)
        );
        if ran_out && self.ending.uses_an_attempt() && !self.ending.is_polling() {
            nesting::note_ran_out(&self.site);
        }
        self.held = Holdings::NONE;
        self.mark_ended();
    }

    #[inline]
    pub(super) fn mark_ended(&mut self) {
        self.is_open = false;
    }
}
