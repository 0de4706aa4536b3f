//! The choice of timer on an operating system.
//!
//! Being inside a tokio runtime does not mean that its timer will fire: the runtime may have none,
//! may be shutting down, may be blocked by another `block_on`, or may be the parent's in a forked
//! child. None of these can be asked about, so tokio's timer is used only where nothing else will
//! do: on its paused clock, and on WASI, which has no threads.

use std::task::{Context, Poll};
use std::time::Duration;

use super::alarm::Alarm;

pub struct RealTimer {
    alarm: Alarm,
    #[cfg(feature = "tokio")]
    tokio: Option<std::pin::Pin<std::boxed::Box<tokio::time::Sleep>>>,
}

#[cfg(not(feature = "tokio"))]
impl RealTimer {
    pub fn new(duration: Duration) -> Self {
        Self { alarm: Alarm::new(duration) }
    }

    pub fn poll(&mut self, context: &Context<'_>) -> Poll<()> {
        self.alarm.poll(context)
    }
}

#[cfg(feature = "tokio")]
impl RealTimer {
    /// How long the alarm gives a paused clock to catch up, before it takes that to be blocked.
    const GRACE: Duration = Duration::from_secs(2);

    pub fn new(duration: Duration) -> Self {
        let has_no_threads =
            cfg!(target_family = "wasm") && tokio::runtime::Handle::try_current().is_ok();
        if has_no_threads || crate::clock::tokio_is_paused() {
            let tokio = Some(std::boxed::Box::pin(tokio::time::sleep(duration)));
            return Self { alarm: Alarm::new(duration.saturating_add(Self::GRACE)), tokio };
        }
        Self { alarm: Alarm::new(duration), tokio: None }
    }

    pub fn poll(&mut self, context: &mut Context<'_>) -> Poll<()> {
        if let Some(sleep) = &mut self.tokio {
            // Work that is always busy uses up the task's cooperative budget, and the timer would
            // then never be seen to fire.
            let polled = std::pin::pin!(tokio::task::unconstrained(sleep)).poll(context);
            if polled.is_ready() || cfg!(target_family = "wasm") {
                return polled;
            }
        }
        self.alarm.poll(context)
    }
}
