//! The JavaScript host's timer.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_timer::Delay;

use crate::clock::Moment;

/// `setTimeout` fires at once for a longer delay.
const LONGEST_STEP: Duration = Duration::from_millis(i32::MAX as u64 - 1);

/// The step that is running, and what is left after it.
pub struct RealTimer(Option<(Delay, Duration)>);

impl RealTimer {
    pub const UNSET: Self = Self(None);

    pub fn poll(mut self: Pin<&mut Self>, due: Moment, context: &mut Context<'_>) -> Poll<()> {
        let (delay, rest) =
            self.0.get_or_insert_with(|| first_step(due.since(Moment::outside_simulation())));
        loop {
            ready!(Pin::new(&mut *delay).poll(context));
            if rest.is_zero() {
                return Poll::Ready(());
            }
            (*delay, *rest) = first_step(*rest);
        }
    }
}

fn first_step(duration: Duration) -> (Delay, Duration) {
    let step = duration.min(LONGEST_STEP);
    // The timer truncates to whole milliseconds.
    (Delay::new(step + Duration::from_nanos(999_999)), duration.saturating_sub(step))
}
