//! An attempt's timeout, which takes one word in a request that has none.

use std::boxed::Box;
use std::task::{Context, Poll};

use crate::clock::Moment;
use crate::drive::{Running, Ticketed};
use crate::engine::Ticket;

/// The middleware has no bulkhead, so a ticket that is never due need not be held.
#[derive(Default)]
pub(super) struct Timeout(Option<Box<Ticketed>>);

impl Running for Timeout {
    #[inline]
    fn start(ticket: Ticket) -> Self {
        Self((ticket.due != Moment::NEVER).then(|| Box::new(Ticketed::start(ticket))))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn poll<T>(
        &mut self,
        context: &mut Context<'_>,
        body: impl FnOnce(&mut Context<'_>) -> Poll<T>,
    ) -> Poll<T> {
        #[cold]
        #[inline(never)]
        fn timed<T>(
            timer: &mut Ticketed,
            context: &mut Context<'_>,
            body: impl FnOnce(&mut Context<'_>) -> Poll<T>,
        ) -> Poll<T> {
            timer.poll(context, body)
        }
        match &mut self.0 {
            Some(timer) => timed(timer, context, body),
            None => body(context),
        }
    }

    #[inline]
    fn timed_out_at(&self) -> Option<Moment> {
        self.0.as_ref()?.timed_out_at()
    }
}
