//! Running a body under watch: for the writes of nested calls, and with `test-util` for faults.

use core::pin::Pin;
use core::task::{Context, Poll};

use super::Call;
use crate::writes;

pin_project_lite::pin_project! {
    pub struct Watching<'call, 'a, Body> {
        #[pin]
        body: Body,
        call: &'call mut Call<'a>,
    }
}

impl<Body: Future> Future for Watching<'_, '_, Body> {
    type Output = Option<Body::Output>;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        this.call.poll_body(this.body, context)
    }
}

impl<'a> Call<'a> {
    /// Runs an async body whose attempt has begun. `None` if a fault takes the place of its output.
    #[inline]
    pub fn watch<Body>(&mut self, body: Body) -> Watching<'_, 'a, Body> {
        Watching { body, call: self }
    }

    #[inline]
    pub(super) fn poll_body<Body: Future>(
        &mut self,
        body: Pin<&mut Body>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Body::Output>> {
        let before = writes::count();
        #[cfg(feature = "test-util")]
        let polled = self.poll_with_faults(body, context);
        #[cfg(not(feature = "test-util"))]
        let polled = body.poll(context).map(Some);
        self.note_writes_since(before);
        polled
    }

    /// Begins a sync attempt and runs its body, holding a place in the bulkhead. `None` if it was
    /// refused, or a fault takes the place of its output.
    #[inline(never)]
    pub fn run<T>(&mut self, body: impl FnOnce() -> T) -> Option<T> {
        let mut place = None;
        if !self.is_running {
            self.begin_blocking(&mut place)?;
        }
        let before = writes::count();
        #[cfg(feature = "test-util")]
        let output = self.run_with_faults(body);
        #[cfg(not(feature = "test-util"))]
        let output = Some(body());
        self.note_writes_since(before);
        output
    }

    /// Takes the count of possible writes from before a stretch of the body's code.
    #[inline]
    pub(super) fn note_writes_since(&mut self, before: u32) {
        let is_known = self.nested_write == Some(true);
        self.nested_write = Some(is_known || writes::count() != before);
    }
}
