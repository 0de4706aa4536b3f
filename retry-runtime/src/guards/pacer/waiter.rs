//! One call's place in the queue. It owns no timer: each poll says when to look again.
//!
//! The first waiter sleeps until the turn is due, takes it, and wakes the next. But a future may
//! never be polled again, as when a sync call blocks its thread. So the others also look, some time
//! after their own turn should have come, and pass a waiter that does not claim its turn.

use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use super::round::Sent;
use super::rule::seconds;
use super::shared::{Shared, State};
use crate::clock::Moment;
use crate::name::Name;
use crate::observe::pacers;

/// How long a turn is kept for the first waiter, once another has seen it unclaimed.
const GRACE: Duration = Duration::from_secs(1);

pub(crate) enum Turn {
    Go(Sent),
    /// Poll again at `until`, or when woken.
    Wait {
        until: Moment,
        /// No turn comes before this.
        earliest: Moment,
        is_first: bool,
    },
    HintTooLong,
}

/// Dropping it gives up the place, and takes no turn.
pub(crate) struct Waiter {
    shared: Arc<Shared>,
    name: Name,
    longest_hint: Duration,
    key: Option<usize>,
    /// How many were waiting when it joined, itself included.
    position: usize,
}

impl Waiter {
    pub(super) fn new(shared: Arc<Shared>, caller: Name, longest_hint: Duration) -> Self {
        let name = shared.name(caller);
        pacers::waiting_changed(name, 1);
        Self { shared, name, longest_hint, key: None, position: 0 }
    }

    pub fn poll(&mut self, now: Moment, waker: &Waker) -> Turn {
        let (waker, shared) = (waker.clone(), &self.shared);
        let mut state = shared.lock();
        if state.schedule.hint(now) > self.longest_hint {
            return Turn::HintTooLong;
        }
        let key = *self.key.get_or_insert_with(|| {
            self.position = state.queue.len() + 1;
            state.queue.push()
        });
        state.queue.come_back(key);

        if let Some(until) = state.next_look(key, self.position, now) {
            state.tolerated_hint = state.tolerated_hint.min(self.longest_hint);
            let (earliest, is_first) =
                (state.schedule.earliest(), state.queue.first() == Some(key));
            let replaced = state.queue.replace_waker(key, waker);
            drop(state);
            drop(replaced);
            return Turn::Wait { until, earliest, is_first };
        }
        let sent = state.schedule.take_turn(now, true, &shared.recent);
        let (rate, wakers) = (state.schedule.rate(), state.leave(key));
        self.key = None;
        drop(state);
        wakers.wake_next();
        pacers::rate_is(self.name, rate);
        Turn::Go(sent)
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        if let Some(key) = self.key {
            let wakers = self.shared.lock().leave(key);
            wakers.wake_next();
        }
        pacers::waiting_changed(self.name, -1);
    }
}

/// What a waiter that leaves has to deal with, outside the lock.
struct Wakers {
    _own: Option<Waker>,
    next: Option<Waker>,
}

impl Wakers {
    fn wake_next(self) {
        self.next.into_iter().for_each(Waker::wake);
    }
}

impl State {
    /// `None` if this waiter is to go now.
    fn next_look(&mut self, key: usize, position: usize, now: Moment) -> Option<Moment> {
        let due = self.schedule.due();
        let first = self.queue.first().filter(|first| *first != key);
        if first.is_none() || due > now {
            self.unclaimed_since = None;
        }
        let Some(first) = first else { return (due > now).then_some(due) };
        if due > now {
            // Twice the expected wait, so that few waiters ever wake for nothing.
            let ahead = u32::try_from(position.min(self.queue.len())).map_or(f64::MAX, f64::from);
            let wait = seconds(2.0 * ahead / self.schedule.rate().unwrap_or(f64::INFINITY));
            return Some(due.after(wait).after(GRACE));
        }
        let kept_until = self.unclaimed_since.get_or_insert(now).after(GRACE);
        if now < kept_until {
            return Some(kept_until);
        }
        self.queue.step_aside(first);
        self.queue.step_aside(key);
        self.queue.come_back(key);
        None
    }

    fn leave(&mut self, key: usize) -> Wakers {
        let was_first = self.queue.first() == Some(key);
        let own = self.queue.remove(key);
        if was_first {
            self.unclaimed_since = None;
        }
        Wakers { _own: own, next: was_first.then(|| self.queue.take_first_waker()).flatten() }
    }
}
