//! A pacer's state behind its lock. Wakers and events run the user's code, so they run outside it.

use std::sync::{OnceLock, PoisonError};
use std::task::Waker;
use std::time::Duration;

use super::attempt::{Refusal, Request, Sent};
use super::ceiling::Ceiling;
use super::queue::Queue;
use super::recent::Recent;
use super::schedule::{Schedule, TIMER_SLACK};
use crate::clock::Moment;
use crate::guards::sync::atomic::{AtomicBool, Ordering};
use crate::guards::sync::{Mutex, MutexGuard};
use crate::name::Name;
use crate::observe::pacers;

pub(super) struct Shared {
    /// While this is unset, an attempt needs no lock. It is written under the lock.
    pub is_active: AtomicBool,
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
    pub fn new(ceiling: Option<Ceiling>, recent: Recent) -> Self {
        let state = State {
            schedule: Schedule::new(ceiling),
            queue: Queue::default(),
            unclaimed_since: None,
            tolerated_hint: Duration::MAX,
            is_quiet: false,
        };
        let is_active = AtomicBool::new(ceiling.is_some());
        Self { is_active, recent, state: Mutex::new(state), name: OnceLock::new() }
    }

    pub fn try_turn(&self, caller: Name, request: Request, now: Moment) -> Option<Sent> {
        let (has_let_go, sent, rate, is_quiet) = self.change(now, |state| {
            let State { schedule, queue, is_quiet, .. } = state;
            let is_free = queue.first.is_none() && !schedule.rule.spares(request, now, false);
            (is_free && schedule.due(request, now) <= now).then(|| {
                let has_let_go = schedule.let_go(now);
                let sent = schedule.take(request, now, now, &self.recent);
                (has_let_go, sent, schedule.rate(), *is_quiet)
            })
        })?;
        if has_let_go {
            pacers::let_go(self.name(caller), !is_quiet);
        }
        pacers::rate_is(self.name(caller), rate);
        Some(sent)
    }

    pub fn refused(&self, caller: Name, refusal: Refusal) {
        let (is_first, is_cut, rate, waiting) = self.change(refusal.at, |state| {
            let is_first = !state.schedule.is_throttled();
            let is_cut = state.schedule.refused(refusal, &self.recent);
            state.is_quiet = refusal.is_quiet;
            (is_first, is_cut, state.schedule.rate(), state.queue.len())
        });
        let name = self.name(caller);
        if is_cut {
            pacers::slowed(name, is_first && !refusal.is_quiet, refusal.hint, rate, waiting);
        }
        pacers::rate_is(name, rate);
    }

    /// Wakes those whom a change concerns: the first waiter if its turn comes sooner than its timer,
    /// and all of them if the server asks for a wait that some will not accept.
    pub fn change<T>(&self, now: Moment, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.lock();
        let result = change(&mut state);
        let is_active = state.schedule.is_active() || state.queue.len() > 0;
        self.is_active.store(is_active, Ordering::Release);
        let Some(first) = state.queue.first_request() else { return result };
        let woken = if state.schedule.hint(first.cost, now) > state.tolerated_hint {
            state.tolerated_hint = Duration::MAX;
            state.queue.take_wakers()
        } else {
            let due = state.schedule.due(first, now).max(now).after(TIMER_SLACK);
            state.queue.take_first_waker_if_after(due).into_iter().collect()
        };
        drop(state);
        woken.into_iter().for_each(Waker::wake);
        result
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
