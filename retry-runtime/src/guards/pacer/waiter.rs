//! One call's place in the queue. It owns no timer: each poll says when to look again.
//!
//! The first waiter sleeps until the turn is due, takes it, and wakes the next. But a future may
//! never be polled again, as when a sync call blocks its thread. So the others also look, some time
//! after their own turn should have come, and pass a waiter that does not claim its turn.

use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use super::attempt::{Request, Sent, seconds};
use super::queue::Queue;
use super::shared::{Shared, State};
use crate::clock::Moment;
use crate::guards::sync::MutexGuard;
use crate::name::Name;
use crate::observe::pacers;

/// How long a turn is kept for the first waiter, once another has seen it unclaimed.
const GRACE: Duration = Duration::from_secs(1);

/// In seconds. No queue is expected to move faster, or a long one would all look at once.
const SHORTEST_TURN: f64 = 50e-6;

pub(crate) enum Turn {
    Go(InFlight),
    /// Poll again at `until`, or when woken.
    Wait {
        until: Moment,
        is_first: bool,
    },
    /// No turn would leave time for a reply.
    TooLate,
    HintTooLong,
}

/// An attempt that has had its turn. It counts as in flight until this is dropped.
pub(crate) struct InFlight {
    pub sent: Sent,
    pub(super) shared: Arc<Shared>,
}

impl Drop for InFlight {
    fn drop(&mut self) {
        self.shared.change(Moment::now(), |state| state.schedule.quotas.landed(self.sent));
    }
}

/// Dropping it gives up the place, and takes no turn.
pub(crate) struct Waiter {
    shared: Arc<Shared>,
    name: Name,
    request: Request,
    key: Option<usize>,
    joined: Moment,
    /// How many were waiting when it joined, itself included.
    position: usize,
}

impl Waiter {
    pub(super) fn new(shared: Arc<Shared>, caller: Name, request: Request) -> Self {
        let name = shared.name(caller);
        pacers::waiting_changed(name, 1);
        Self { shared, name, request, key: None, joined: Moment::NEVER, position: 0 }
    }

    pub fn poll(&mut self, now: Moment, waker: &Waker) -> Turn {
        let (waker, shared, request) = (waker.clone(), &self.shared, self.request);
        let mut state = shared.lock();
        if state.schedule.hint(request.cost, now) > request.longest_hint {
            return Turn::HintTooLong;
        }
        self.joined = self.joined.min(now);
        let ahead = if self.key.is_none() { state.queue.cost } else { 0 };
        let latest = state.schedule.latest(request.limit, self.joined);
        if state.schedule.earliest(request.cost, ahead, now).max(now) >= latest {
            return Turn::TooLate;
        }
        let key = *self.key.get_or_insert_with(|| {
            self.position = state.queue.len() + 1;
            state.queue.push(request)
        });
        let was_first = state.queue.first == Some(key);

        if let Some(until) = state.next_look(key, self.position, request, now) {
            state.tolerated_hint = state.tolerated_hint.min(request.longest_hint);
            let until = until.min(latest);
            let is_first = state.queue.first.is_none_or(|first| first == key);
            let replaced = state.queue.replace_waker(key, waker, until);
            unlock(state, replaced, was_first && !is_first);
            return Turn::Wait { until, is_first };
        }
        let due = state.schedule.due(request, now).max(self.joined);
        let sent = state.schedule.take(request, due, now, &shared.recent);
        let (rate, own) = (state.schedule.rate(), state.queue.remove(key));
        self.key = None;
        let in_flight = InFlight { sent, shared: Arc::clone(shared) };
        unlock(state, own, true);
        pacers::rate_is(self.name, rate);
        Turn::Go(in_flight)
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        if let Some(key) = self.key {
            let mut state = self.shared.lock();
            let (was_first, own) = (state.queue.first == Some(key), state.queue.remove(key));
            unlock(state, own, was_first);
        }
        pacers::waiting_changed(self.name, -1);
    }
}

/// Drops a waiter's old waker outside the lock, and wakes the next if it has left the front.
fn unlock(mut state: MutexGuard<'_, State>, old: Option<Waker>, has_left_front: bool) {
    state.unclaimed_since.take_if(|_| has_left_front);
    let next = has_left_front.then(|| state.queue.take_first_waker_if_after(Moment::LONG_AGO));
    drop((state, old));
    next.flatten().into_iter().for_each(Waker::wake);
}

impl State {
    /// `None` if this waiter is to go now.
    fn next_look(
        &mut self,
        key: usize,
        position: usize,
        request: Request,
        now: Moment,
    ) -> Option<Moment> {
        let Self { schedule, queue, unclaimed_since, .. } = self;
        let first_due = |queue: &Queue| schedule.due(queue.first_request().unwrap_or(request), now);
        let are_others_waiting = queue.has_other_than(key) && now < first_due(queue).after(GRACE);
        if schedule.rule.spares(request, now, are_others_waiting) {
            queue.step_aside(key);
            return Some(now.after(GRACE));
        }
        queue.come_back(key);
        let (due, first) = (first_due(queue), queue.first.filter(|first| *first != key));
        unclaimed_since.take_if(|_| first.is_none() || due > now);
        let Some(first) = first else { return (due > now).then_some(due) };
        match *unclaimed_since {
            // Only this one comes back to see, since a crowd that did would itself delay the turns.
            None if due <= now => Some(unclaimed_since.insert(now).after(GRACE)),
            Some(since) if now >= since.after(GRACE) => {
                queue.step_aside(first);
                queue.step_aside(key);
                queue.come_back(key);
                Some(first_due(queue)).filter(|due| *due > now)
            }
            // Twice the expected wait, so that few waiters ever wake for nothing.
            #[expect(clippy::cast_precision_loss, reason = "an estimate")]
            _ => {
                let (waiting, rate) = (queue.len() as f64, schedule.rate().unwrap_or(f64::MAX));
                let each = (queue.cost as f64 / waiting / rate).max(SHORTEST_TURN);
                let wait = seconds(2.0 * waiting.min(position as f64) * each);
                Some(due.max(now).after(wait).after(GRACE))
            }
        }
    }
}
