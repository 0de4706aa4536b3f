//! One attempt of an async call. The loop around it is generated, since a future cannot borrow
//! mutably from a closure that makes it.

use core::pin::Pin;
use core::task::{Context, Poll, ready};

use super::Call;
use crate::writes;

pin_project_lite::pin_project! {
    pub struct Attempting<'call, 'a, Body, Watch> {
        #[pin]
        body: Body,
        call: &'call mut Call<'a>,
        watch: Watch,
    }
}

/// Whether the call looks for the writes of nested calls.
pub struct Watches<const WATCHES: bool>;

impl<'a> Call<'a> {
    /// Takes the wait that is due, and runs the body. It gives `None` if the attempt was refused.
    #[inline]
    pub fn attempt<const WATCHES: bool, Body>(
        &mut self,
        body: Body,
    ) -> Attempting<'_, 'a, Body, Watches<WATCHES>> {
        Attempting { body, call: self, watch: Watches }
    }

    fn poll_begin(&mut self, context: &mut Context<'_>) -> Poll<bool> {
        if self.begin_at_once() { Poll::Ready(true) } else { self.poll_permission(context) }
    }

    #[inline(never)]
    fn poll_permission(&mut self, context: &mut Context<'_>) -> Poll<bool> {
        ready!(self.poll_wait(context));
        ready!(self.poll_turn(context));
        Poll::Ready(self.begin().is_some())
    }
}

impl<Body: Future, const WATCHES: bool> Future for Attempting<'_, '_, Body, Watches<WATCHES>> {
    type Output = Option<Body::Output>;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        if !this.call.is_running && !ready!(this.call.poll_begin(context)) {
            return Poll::Ready(None);
        }
        let before = writes::count();
        #[cfg(feature = "test-util")]
        let polled = this.call.poll_body(this.body, context);
        #[cfg(not(feature = "test-util"))]
        let polled = this.body.poll(context).map(Some);
        this.call.note_writes_since::<WATCHES>(before);
        polled
    }
}
