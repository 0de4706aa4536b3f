//! The JavaScript host's timer.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_timer::Delay;

use crate::clock::Moment;

/// `setTimeout` fires at once for a longer delay.
const LONGEST_STEP: Duration = Duration::from_millis(i32::MAX as u64 - 1);

pub struct RealTimer {
    step: Delay,
    rest: Duration,
}

impl RealTimer {
    pub fn new(due: Moment) -> Self {
        Self::lasting(due.since(Moment::now()))
    }

    fn lasting(duration: Duration) -> Self {
        let step = duration.min(LONGEST_STEP);
        // The timer truncates to whole milliseconds.
        let delay = Delay::new(step + Duration::from_nanos(999_999));
        Self { step: delay, rest: duration.saturating_sub(step) }
    }

    pub fn poll(&mut self, context: &mut Context<'_>) -> Poll<()> {
        loop {
            ready!(Pin::new(&mut self.step).poll(context));
            if self.rest.is_zero() {
                return Poll::Ready(());
            }
            *self = Self::lasting(self.rest);
        }
    }
}
