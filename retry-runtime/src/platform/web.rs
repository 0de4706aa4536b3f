//! Clocks, timers and entropy from the JavaScript host.

use std::time::Duration;

pub use web_time::{Instant, UNIX_EPOCH};

/// `setTimeout` fires at once for a longer delay.
const LONGEST_TIMER: Duration = Duration::from_millis(i32::MAX as u64);

pub fn now() -> Instant {
    Instant::now()
}

/// `RandomState` is the same in every instance here, so all the entropy comes from this.
pub fn process_salt() -> u64 {
    js_sys::Math::random().to_bits()
}

pub async fn elapse(mut duration: Duration) {
    while !duration.is_zero() {
        let step = duration.min(LONGEST_TIMER);
        // The timer truncates to whole milliseconds.
        futures_timer::Delay::new(step + Duration::from_nanos(999_999)).await;
        duration -= step;
    }
}
