//! Async waits and timeouts on a virtual clock.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use super::VirtualTime;
use super::timeline::TimerKey;
use crate::time::Moment;

pub(super) struct Timer {
    time: VirtualTime,
    key: TimerKey,
    /// The timeline's count of changes at the last poll.
    changes_seen: Option<u64>,
}

impl Timer {
    pub fn new(time: VirtualTime, due: Moment) -> Self {
        let key = time.timeline().add_timer(due);
        Self { time, key, changes_seen: None }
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
}

impl Drop for Timer {
    fn drop(&mut self) {
        self.time.timeline().timers.remove(&self.key);
    }
}

/// A timeout, which runs out on the virtual clock or the real one, whichever is first.
pub(crate) struct Limit(Timer);

impl Limit {
    pub(super) fn new(timer: Timer) -> Self {
        Self(timer)
    }

    pub fn poll<F: Future>(
        &mut self,
        work: Pin<&mut F>,
        real_timer: Pin<&mut impl Future<Output = ()>>,
        context: &mut Context<'_>,
    ) -> Poll<Option<F::Output>> {
        let watch =
            Arc::new(Watch { task: context.waker().clone(), woken: AtomicBool::new(false) });
        if let Poll::Ready(output) = work.poll(&mut Context::from_waker(&Arc::clone(&watch).into()))
        {
            return Poll::Ready(Some(output));
        }
        // Work that neither kept its waker nor used it can never finish.
        let is_hung = Arc::into_inner(watch).is_some_and(|watch| !watch.woken.into_inner());
        if is_hung {
            return self.0.poll_idle(context).map(|()| None);
        }
        if self.0.poll_busy(context).is_pending() {
            std::task::ready!(real_timer.poll(context));
            self.0.time.advance_to(self.0.key.0);
        }
        Poll::Ready(None)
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
