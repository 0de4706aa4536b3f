//! Without `std` there is no pacer, so no attempt waits for a turn.
#![expect(clippy::unused_self, reason = "the same interface as with `std`")]

use core::task::{Context, Poll};

use super::history::History;
use super::{Call, Ending, Settings};
use crate::classify::Verdict;

#[derive(Default)]
pub(super) struct Pacing {
    pub refusal: Option<Ending>,
}

impl Pacing {
    pub fn is_waiting(&self) -> bool {
        false
    }
}

impl Call<'_> {
    pub(super) fn poll_turn(&mut self, _: &mut Context<'_>) -> Poll<()> {
        Poll::Ready(())
    }

    pub(super) fn wait_for_turn(&mut self) {}

    pub(super) fn wait_for_turn_early(&mut self) {}

    pub(super) fn tell_pacer_of_success(&mut self) {}
}

impl History {
    pub(super) fn tell_pacer(&mut self, _: &Settings<'_>, _: &Verdict) {}
}
