//! What is fixed as a call begins.

use core::time::Duration;

use super::{Ending, Guards};
use crate::clock::Moment;
use crate::nesting;
use crate::site::Site;

/// Drivers build this afresh for each step, so that what a call does not use folds away.
pub struct Terms<'a> {
    pub(crate) site: Site,
    pub(crate) guards: Guards<'a>,
    pub(crate) deadlines: Deadlines,
    pub(crate) attempt_timeout: Option<Duration>,
    /// With a place to keep when the last attempt began.
    pub(crate) reset_after: Option<(Duration, &'a mut Moment)>,
    pub(crate) is_independent: bool,
}

/// When `max_elapsed` and `total_timeout` run out.
#[derive(Clone, Copy)]
pub struct Deadlines {
    pub(super) last_wait_ends: Moment,
    pub(crate) call_ends: Moment,
}

impl Deadlines {
    const NONE: Self = Self { last_wait_ends: Moment::NEVER, call_ends: Moment::NEVER };

    /// Reads the clock only if there is a limit.
    #[inline]
    pub(crate) fn start(max_elapsed: Option<Duration>, total_timeout: Option<Duration>) -> Self {
        if max_elapsed.is_none() && total_timeout.is_none() {
            return Self::NONE;
        }
        let now = Moment::now();
        let end = |limit: Option<Duration>| limit.map_or(Moment::NEVER, |limit| now.after(limit));
        Self { last_wait_ends: end(max_elapsed), call_ends: end(total_timeout) }
    }

    #[cfg(feature = "std")]
    pub(crate) fn total_is_nearest(self) -> bool {
        self.call_ends <= self.last_wait_ends
    }
}

impl Terms<'_> {
    #[inline]
    pub(crate) fn new(site: Site) -> Self {
        Self {
            site,
            guards: Guards::default(),
            deadlines: Deadlines::NONE,
            attempt_timeout: None,
            reset_after: None,
            is_independent: false,
        }
    }

    /// Starts the clock on an attempt, and gives the moment at which it is due.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn time_attempt(&mut self) -> Result<Moment, Ending> {
        if let Some((_, began)) = &mut self.reset_after {
            **began = Moment::now();
        }
        let call_ends = self.deadlines.call_ends;
        if call_ends == Moment::NEVER && self.attempt_timeout.is_none() {
            return Ok(Moment::NEVER);
        }
        let now = Moment::now();
        match self.attempt_timeout.map_or(call_ends, |limit| now.after(limit).min(call_ends)) {
            due if due > now => Ok(due),
            due if due == call_ends => Err(Ending::TooLate),
            _ => Err(Ending::ZeroTimeout),
        }
    }

    #[inline]
    pub(super) fn attempt_ran_long(&self) -> bool {
        self.reset_after.as_ref().is_some_and(|(long, began)| Moment::now().since(**began) >= *long)
    }

    /// Which timeout cancelled the attempt that was `due`.
    pub(crate) fn timeout_at(&self, due: Moment) -> Ending {
        if due < self.deadlines.call_ends { Ending::AttemptTimeout } else { Ending::TotalTimeout }
    }

    #[inline]
    pub(super) fn enclosing_limit(&self) -> Moment {
        if self.is_independent { Moment::NEVER } else { nesting::limit() }
    }
}
