//! The timer of a build without tokio.

use std::pin::Pin;
use std::task::{Context, Poll};

use super::alarm::Alarm;
use crate::clock::Moment;

pub struct RealTimer(Alarm);

impl RealTimer {
    pub const UNSET: Self = Self(Alarm::UNSET);

    pub fn poll(mut self: Pin<&mut Self>, due: Moment, context: &mut Context<'_>) -> Poll<()> {
        self.0.poll_or_spin(due, context.waker())
    }
}
