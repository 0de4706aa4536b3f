//! tokio's timer inside a runtime, and the helper thread's alarm elsewhere.
//!
//! Being inside a runtime does not mean that its timer will fire: the runtime may have none, may shut
//! down, may be blocked by another `block_on`, or may be the parent's in a forked child. tokio cannot
//! be asked about any of these, so a wait sets the alarm too, as a backstop. A timeout is on the path
//! of every success, and has none, just as tokio's own.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use tokio::runtime::{Handle, Id};
use tokio::time::{Sleep, sleep_until};

use super::alarm::{self, Alarm};
use crate::clock::Moment;

/// How long after its time the backstop rings. It must not come before tokio's timer on a busy
/// runtime, where a task that another thread wakes joins a slower queue.
const GRACE: Duration = Duration::from_millis(250);

pin_project_lite::pin_project! {
    pub struct RealTimer {
        #[pin]
        sleep: Option<Sleep>,
        alarm: Alarm,
        is_set: bool,
    }
}

impl RealTimer {
    pub const UNSET: Self = Self { sleep: None, alarm: Alarm::UNSET, is_set: false };

    pub fn poll(self: Pin<&mut Self>, due: Moment, context: &mut Context<'_>) -> Poll<()> {
        let mut this = self.project();
        if !std::mem::replace(this.is_set, true) {
            start_sleep(this.sleep.as_mut(), due);
        }
        if let Some(sleep) = this.sleep.as_mut().as_pin_mut() {
            match poll_sleep(sleep, due, context) {
                Some(polled) => return polled,
                None => (this.sleep.set(None), *this.alarm = Alarm::UNSET),
            };
        }
        this.alarm.poll_or_spin(due, context.waker())
    }

    /// The alarm only wakes the task. tokio's clock, which may be paused, says whether the time is up.
    pub fn poll_backstop(self: Pin<&mut Self>, due: Moment, waker: &Waker) -> Poll<()> {
        let this = self.project();
        if this.sleep.is_none()
            || this.alarm.poll(|| due.after(GRACE), waker) != Some(Poll::Ready(()))
        {
            return Poll::Pending;
        }
        let left = due.since(Moment::outside_simulation());
        if left.is_zero() {
            return Poll::Ready(());
        }
        *this.alarm = Alarm::UNSET;
        let _ = this.alarm.poll(|| alarm::now().after(left).after(GRACE), waker);
        Poll::Pending
    }
}

/// Leaves `slot` empty outside a runtime, and in one that has no timer.
fn start_sleep(mut slot: Pin<&mut Option<Sleep>>, due: Moment) {
    std::thread_local! {
        /// Only a panic shows that a runtime has no timer. This keeps it to one for each thread.
        static LACKS_TIMER: Cell<Option<Id>> = const { Cell::new(None) };
    }
    let (Ok(runtime), Some(deadline)) = (Handle::try_current(), due.to_instant()) else { return };
    if LACKS_TIMER.get().is_some_and(|id| id == runtime.id()) {
        return;
    }
    let create = AssertUnwindSafe(|| slot.set(Some(sleep_until(deadline.into()))));
    if catch_unwind(create).is_err() {
        LACKS_TIMER.set(Some(runtime.id()));
    }
    // This registers it now. A poll would not, if the task had used up its cooperative budget.
    if let Some(sleep) = slot.as_pin_mut() {
        sleep.reset(deadline.into());
    }
}

/// `None` if the runtime has shut down. It then ends every timer early, and polling one panics.
fn poll_sleep(sleep: Pin<&mut Sleep>, due: Moment, context: &mut Context<'_>) -> Option<Poll<()>> {
    if sleep.is_elapsed() {
        return (Moment::outside_simulation() >= due).then_some(Poll::Ready(()));
    }
    catch_unwind(AssertUnwindSafe(|| sleep.poll(context))).ok()
}
