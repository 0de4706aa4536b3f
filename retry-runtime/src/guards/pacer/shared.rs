//! A pacer's state behind its lock. Wakers and events run the user's code, so they run outside it.

use std::sync::{OnceLock, PoisonError};
use std::task::Waker;
use std::time::Duration;
use std::vec::Vec;

use super::queue::Queue;
use super::recent::Recent;
use super::round::Sent;
use super::schedule::{Answer, Schedule};
use crate::clock::Moment;
use crate::guards::per_key::Concern;
use crate::guards::sync::atomic::{AtomicBool, Ordering};
use crate::guards::sync::{Mutex, MutexGuard};
use crate::name::Name;
use crate::observe::pacers;

pub(super) struct Shared {
    /// While this is unset, an attempt needs no lock. It is written under the lock.
    is_pacing: AtomicBool,
    pub recent: Recent,
    state: Mutex<State>,
    name: OnceLock<Name>,
}

pub(super) struct State {
    pub schedule: Schedule,
    pub queue: Queue,
    /// When a waiter first saw that the one at the front had not come for its turn.
    pub unclaimed_since: Option<Moment>,
    /// No waiter gives up on a hint that is no longer than this.
    pub tolerated_hint: Duration,
    /// Whether the last call to be refused was quiet.
    is_quiet: bool,
}

impl Shared {
    pub fn new(spacing: Duration, recent: Recent) -> Self {
        let state = State {
            schedule: Schedule::new(spacing),
            queue: Queue::default(),
            unclaimed_since: None,
            tolerated_hint: Duration::MAX,
            is_quiet: false,
        };
        let is_pacing = AtomicBool::new(!spacing.is_zero());
        Self { is_pacing, recent, state: Mutex::new(state), name: OnceLock::new() }
    }

    pub fn is_pacing(&self) -> bool {
        self.is_pacing.load(Ordering::Acquire)
    }

    pub fn rate(&self) -> Option<f64> {
        self.lock().schedule.rate()
    }

    pub fn waiting(&self) -> usize {
        self.lock().queue.len()
    }

    pub fn concern(&self, now: Moment) -> Concern {
        let state = self.lock();
        match &state.schedule {
            _ if state.queue.len() > 0 => Concern::InUse,
            schedule if schedule.due() > now => Concern::Refusing,
            schedule if schedule.is_throttled() => Concern::Strained,
            _ => Concern::Healthy,
        }
    }

    pub fn try_turn(&self, caller: Name, now: Moment) -> Option<Sent> {
        if !self.is_pacing() {
            return Some(self.recent.send(now));
        }
        let mut state = self.lock();
        if state.queue.first().is_some() || state.schedule.due() > now {
            return None;
        }
        let has_let_go = state.schedule.let_go(now);
        let sent = state.schedule.take_turn(now, false, &self.recent);
        self.is_pacing.store(state.schedule.holds_back(now), Ordering::Release);
        let (rate, is_quiet) = (state.schedule.rate(), state.is_quiet);
        drop(state);
        if has_let_go {
            pacers::let_go(self.name(caller), !is_quiet);
        }
        pacers::rate_is(self.name(caller), rate);
        Some(sent)
    }

    pub fn accepted(&self, sent: Sent) {
        let mut state = self.lock();
        let due = state.schedule.due();
        state.schedule.accepted(sent);
        // The first waiter's timer is set by the old rate. Less than a tick is not worth a wake.
        let is_sooner = due.since(state.schedule.due()) >= Duration::from_millis(1);
        let first = is_sooner.then(|| state.queue.take_first_waker()).flatten();
        drop(state);
        first.into_iter().for_each(Waker::wake);
    }

    pub fn refused(&self, caller: Name, sent: Sent, now: Moment, answer: Answer) {
        let mut state = self.lock();
        let (was_throttled, due) = (state.schedule.is_throttled(), state.schedule.due());
        let waiting = state.queue.len();
        let is_cut = state.schedule.refused(sent, now, answer, waiting, &self.recent);
        state.is_quiet = answer.is_quiet;
        if state.schedule.holds_back(now) {
            self.is_pacing.store(true, Ordering::Release);
        }
        let woken = if state.schedule.hint(now) > state.tolerated_hint {
            state.tolerated_hint = Duration::MAX;
            state.queue.take_wakers()
        } else if state.schedule.due() < due {
            state.queue.take_first_waker().into_iter().collect()
        } else {
            Vec::new()
        };
        let rate = state.schedule.rate();
        drop(state);
        woken.into_iter().for_each(Waker::wake);
        let name = self.name(caller);
        if is_cut {
            pacers::slowed(name, !was_throttled && !answer.is_quiet, answer.hint, rate, waiting);
        }
        pacers::rate_is(name, rate);
    }

    /// The gauges go by name, so a pacer that has been reported keeps its name.
    pub fn name(&self, caller: Name) -> Name {
        *self.name.get_or_init(|| caller)
    }

    /// No user code runs under the lock, so a poisoned one still holds a sound state.
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(feature = "metrics")]
impl Drop for Shared {
    fn drop(&mut self) {
        if let Some(name) = self.name.get() {
            pacers::rate_is(*name, None);
        }
    }
}
