//! Async waits and timeouts on a virtual clock.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use crate::clock::Moment;
use crate::clock::simulation::Simulation;
use crate::clock::timeline::TimerKey;

pub(super) struct VirtualTimer {
    time: Simulation,
    key: TimerKey,
    /// The timeline's count of changes at the last poll.
    changes_seen: Option<u64>,
    /// When it runs out on the real clock, once work has waited for something real.
    really_due: Option<Moment>,
}

impl VirtualTimer {
    pub fn new(time: Simulation, due: Moment) -> Self {
        let key = time.timeline().add_timer(due);
        Self { time, key, changes_seen: None, really_due: None }
    }

    fn is_due(&self) -> bool {
        self.time.timeline().now >= self.key.0
    }

    /// Polls for a task that has nothing else to wait for, and so may move the clock.
    ///
    /// The clock moves to the next timer only after a whole turn of the executor in which nothing
    /// changed. That lets concurrent calls wake in order, and makes every wait yield.
    pub fn poll_idle(&mut self, context: &mut Context<'_>) -> Poll<()> {
        let timeline = self.time.timeline();
        let (changes, next_due) = (timeline.changes, timeline.next_due());
        drop(timeline);
        if let Some(seen) = self.changes_seen.replace(changes) {
            if let Some(next_due) = next_due.filter(|_| seen == changes && !self.is_due()) {
                self.time.advance_to(next_due);
            }
            if self.is_due() {
                return Poll::Ready(());
            }
        }
        context.waker().wake_by_ref();
        Poll::Pending
    }

    /// Polls for a task that is waiting for something else, and leaves the clock to others.
    fn poll_busy(&self, context: &Context<'_>) -> Poll<()> {
        if let Some(waker) = self.time.timeline().timers.get_mut(&self.key) {
            *waker = Some(context.waker().clone());
        }
        if self.is_due() { Poll::Ready(()) } else { Poll::Pending }
    }

    /// Polls `work` under a timeout that runs out on this clock or on `real_timer`'s, whichever is
    /// first.
    pub fn race<T>(
        &mut self,
        context: &mut Context<'_>,
        work: impl FnOnce(&mut Context<'_>) -> Poll<T>,
        real_timer: impl FnOnce(Moment, &mut Context<'_>) -> Poll<()>,
    ) -> Poll<Option<T>> {
        let watch =
            Arc::new(Watch { task: context.waker().clone(), woken: AtomicBool::new(false) });
        if let Poll::Ready(output) = work(&mut Context::from_waker(&Arc::clone(&watch).into())) {
            return Poll::Ready(Some(output));
        }
        // Work that neither kept its waker nor used it can never finish.
        let is_hung = Arc::into_inner(watch).is_some_and(|watch| !watch.woken.into_inner());
        if is_hung {
            return self.poll_idle(context).map(|()| None);
        }
        if self.poll_busy(context).is_pending() {
            let left = self.key.0.since(self.time.timeline().now);
            let due =
                *self.really_due.get_or_insert_with(|| Moment::outside_simulation().after(left));
            std::task::ready!(real_timer(due, context));
            self.time.advance_to(self.key.0);
        }
        Poll::Ready(None)
    }
}

impl Drop for VirtualTimer {
    fn drop(&mut self) {
        self.time.timeline().timers.remove(&self.key);
    }
}

struct Watch {
    task: Waker,
    woken: AtomicBool,
}

impl Wake for Watch {
    fn wake(self: Arc<Self>) {
        self.woken.store(true, Ordering::Relaxed);
        self.task.wake_by_ref();
    }
}
