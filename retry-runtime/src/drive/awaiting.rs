//! One attempt of an async call, with the wait before it. The loop is generated, since a future
//! cannot borrow mutably from the closure that makes it.

use core::ops::ControlFlow::{self, Break, Continue};
use core::pin::Pin;
use core::task::{Context, Poll};

use super::wait::Wait;
use super::{Call, Fallible, Records, Settings, Tried};
use crate::engine::{Ending, Ticket};
use crate::nesting::{self, Scope};
use crate::observe;

/// What an attempt holds while it runs. With no bulkhead and no timeout, that is `()`.
pub trait Running: Default {
    fn start(ticket: Ticket) -> Self;

    /// Polls the body, and gives the moment at which it was due if it has timed out.
    fn poll<T>(
        &mut self,
        context: &mut Context<'_>,
        body: impl FnOnce(&mut Context<'_>) -> Poll<T>,
    ) -> Poll<Result<T, crate::clock::Moment>>;
}

impl Running for () {
    #[inline]
    fn start(_: Ticket) {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn poll<T>(
        &mut self,
        context: &mut Context<'_>,
        body: impl FnOnce(&mut Context<'_>) -> Poll<T>,
    ) -> Poll<Result<T, crate::clock::Moment>> {
        body(context).map(Ok)
    }
}

pin_project_lite::pin_project! {
    pub struct Attempting<'a, Call, Run, Body> {
        #[pin]
        body: Body,
        running: Run,
        call: &'a mut Call,
    }
}

impl<F: Fallible, R: Records, S: Settings, Run: Running> Call<F, R, S, Run> {
    /// Takes the wait that is due, if any, and then runs `body` unless the engine refuses.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn attempt<Body>(&mut self, body: Body) -> Attempting<'_, Self, Run, Body>
    where
        Body: Future<Output = F::Outcome>,
    {
        Attempting { body, running: self.begin_first(), call: self }
    }

    /// A later attempt begins in `resume`, after its wait.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn begin_first(&mut self) -> Run {
        if self.records.record().is_some() {
            return Run::default();
        }
        observe::called(&self.settings.terms().site);
        match self.engine().begin() {
            Ok(ticket) => Run::start(ticket),
            Err(refusal) => {
                self.keep_refusal(refusal);
                Run::default()
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn keep_refusal(&mut self, refusal: Ending) {
        self.engine().end(refusal);
        self.records.set_wait(Wait::Refused);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn poll_attempt(
        &mut self,
        running: &mut Run,
        context: &mut Context<'_>,
        body: impl FnOnce(&mut Self, &mut Context<'_>) -> Poll<Tried<F>>,
    ) -> Poll<Tried<F>> {
        if self.records.record().is_some() {
            if let Break(early) = self.resume(running, context) {
                return early.map(|()| Err(self.own_error()));
            }
        }
        let scope = Scope::enter();
        let polled = running.poll(context, |context| body(self, context));
        if scope.leave() {
            self.collect_notes(matches!(polled, Poll::Ready(Ok(Ok(_)))));
        }
        polled.map(|ran| match ran {
            Ok(Ok(value)) => Ok(value),
            Ok(Err(error)) => {
                self.end_with_error();
                Err(error)
            }
            Err(due) => {
                let ending = self.settings.terms().timeout_at(due);
                Err(self.end_without_error(ending))
            }
        })
    }

    /// Breaks while the wait lasts, and as ready if the attempt is refused.
    #[cold]
    #[inline(never)]
    fn resume(&mut self, running: &mut Run, context: &mut Context<'_>) -> ControlFlow<Poll<()>> {
        match self.records.record().map(|record| &mut record.wait) {
            None | Some(Wait::Over) => {}
            Some(Wait::Refused) => return Break(Poll::Ready(())),
            Some(wait) => {
                if wait.poll(context).is_pending() {
                    return Break(Poll::Pending);
                }
                let begun = self.engine().begin();
                match begun {
                    Ok(ticket) => *running = Run::start(ticket),
                    Err(refusal) => {
                        self.keep_refusal(refusal);
                        return Break(Poll::Ready(()));
                    }
                }
            }
        }
        nesting::lend(&mut self.engine().history().notes);
        Continue(())
    }

    #[cold]
    #[inline(never)]
    fn collect_notes(&mut self, has_succeeded: bool) {
        self.engine().collect_notes(has_succeeded);
    }

    #[cold]
    #[inline(never)]
    fn end_with_error(&mut self) {
        self.engine().end(F::FAILURE);
    }
}

impl<F: Fallible, R: Records, S: Settings, Run: Running, Body> Future
    for Attempting<'_, Call<F, R, S, Run>, Run, Body>
where
    Body: Future<Output = F::Outcome>,
{
    type Output = Tried<F>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Tried<F>> {
        let this = self.project();
        this.call
            .poll_attempt(this.running, context, |_, context| this.body.poll(context).map(F::split))
    }
}
