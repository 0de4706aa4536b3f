//! The choice of timer on an operating system.
//!
//! Being inside a tokio runtime does not mean that its timer will fire: the runtime may have none,
//! may be shutting down, may be blocked by another `block_on`, or may be the parent's in a forked
//! child. None of these can be asked about, so tokio's timer is used only where nothing else will
//! do: on its paused clock, and on WASI, which has no threads.

use std::task::{Context, Poll};
#[cfg(feature = "tokio")]
use {
    std::panic::{AssertUnwindSafe, catch_unwind},
    std::{boxed::Box, pin::Pin, time::Duration},
    tokio::time::Sleep,
};

use super::alarm::{self, Alarm};
use crate::clock::{self, Moment};

/// How long the alarm gives a paused clock to catch up, before it takes that to be blocked.
#[cfg(feature = "tokio")]
const GRACE: Duration = Duration::from_secs(2);

pub struct RealTimer {
    alarm: Alarm,
    #[cfg(feature = "tokio")]
    tokio: Option<Pin<Box<Sleep>>>,
}

impl RealTimer {
    #[inline]
    pub fn new(due: Moment) -> Self {
        if cfg!(not(target_family = "wasm")) && clock::is_system_time() {
            return Self::with_alarm(due);
        }
        Self::on_another_clock(due)
    }

    #[inline]
    fn with_alarm(due: Moment) -> Self {
        Self {
            alarm: Alarm::new(due),
            #[cfg(feature = "tokio")]
            tokio: None,
        }
    }

    #[cold]
    fn on_another_clock(due: Moment) -> Self {
        let left = due.since(Moment::now());
        let due = alarm::now().after(left);
        #[cfg(feature = "tokio")]
        if clock::tokio_is_paused()
            || (cfg!(target_family = "wasm") && tokio::runtime::Handle::try_current().is_ok())
        {
            // It panics if the runtime has no timer.
            if let Ok(sleep) = catch_unwind(|| Box::pin(tokio::time::sleep(left))) {
                return Self { alarm: Alarm::new(due.after(GRACE)), tokio: Some(sleep) };
            }
        }
        Self::with_alarm(due)
    }

    #[inline]
    pub fn poll(&mut self, context: &mut Context<'_>) -> Poll<()> {
        #[cfg(feature = "tokio")]
        if self.tokio.is_some() {
            let polled = poll_tokio(&mut self.tokio, context);
            if polled.is_ready() || cfg!(target_family = "wasm") {
                return polled;
            }
        }
        self.alarm.poll(context)
    }
}

/// Work that is always busy uses up the task's cooperative budget, and the timer would then never
/// be seen to fire. A timer whose runtime has shut down panics, and is then left to the alarm.
#[cfg(feature = "tokio")]
#[cold]
fn poll_tokio(timer: &mut Option<Pin<Box<Sleep>>>, context: &mut Context<'_>) -> Poll<()> {
    let Some(sleep) = timer else { return Poll::Pending };
    let poll = || std::pin::pin!(tokio::task::unconstrained(sleep)).poll(context);
    catch_unwind(AssertUnwindSafe(poll)).unwrap_or_else(|_| {
        *timer = None;
        Poll::Pending
    })
}
