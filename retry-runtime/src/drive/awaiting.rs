//! One attempt of an async call, with the wait before it. The loop is generated, since a future
//! cannot borrow mutably from the closure that makes it.

use core::ops::ControlFlow::{self, Break, Continue};
use core::pin::Pin;
use core::task::{Context, Poll};

use super::wait::Wait;
use super::{Call, Fallible, Records, Settings, Tried};
use crate::clock::Moment;
use crate::engine::{Ending, Ticket};
use crate::nesting::{self, Scope};
use crate::observe;

/// What an attempt holds while it runs. With no bulkhead and no timeout, that is `()`.
pub trait Running: Default {
    fn start(ticket: Ticket) -> Self;

    /// Polls the body. It stays pending if it times out.
    fn poll<T>(
        &mut self,
        context: &mut Context<'_>,
        body: impl FnOnce(&mut Context<'_>) -> Poll<T>,
    ) -> Poll<T>;

    /// The moment at which the body was due, if it has timed out.
    fn timed_out_at(&self) -> Option<Moment>;
}

impl Running for () {
    #[inline]
    fn start(_: Ticket) {}

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn poll<T>(
        &mut self,
        context: &mut Context<'_>,
        body: impl FnOnce(&mut Context<'_>) -> Poll<T>,
    ) -> Poll<T> {
        body(context)
    }

    #[inline]
    fn timed_out_at(&self) -> Option<Moment> {
        None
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

impl<F: Fallible, R: Records, S: Settings, Run: Running, Body>
    Attempting<'_, Call<F, R, S, Run>, Run, Body>
where
    Body: Future<Output = F::Outcome>,
{
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn poll_then<T>(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        then: impl FnOnce(&mut Call<F, R, S, Run>, Tried<F>) -> T,
    ) -> Poll<T> {
        let this = self.project();
        let call = &mut **this.call;
        let body = |_: &mut _, context: &mut Context<'_>| this.body.poll(context).map(F::split);
        let tried = core::task::ready!(call.poll_attempt(this.running, context, body));
        Poll::Ready(then(call, tried))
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

    /// Any attempt that needs a history begins in `resume`, after its wait.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn begin_first(&mut self) -> Run {
        if self.records.record().is_some() {
            return Run::default();
        }
        observe::called(&self.settings.terms().site);
        match self.engine().begin() {
            Ok(ticket) => Run::start(ticket),
            Err(_) => {
                self.begin_later();
                Run::default()
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn begin_later(&mut self) {
        self.engine().history();
        self.records.set_wait(Wait::Taken);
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
                return early.map(|refusal| Err(self.end_without_error(refusal)));
            }
        }
        let scope = Scope::enter();
        let mut polled = running.poll(context, |context| body(self, context));
        if scope.leave() {
            // Passed through, so that no poll has to store it in case this panics.
            polled = R::after_failure(|| {
                self.engine().collect_notes(matches!(polled, Poll::Ready(Ok(_))), S::POLLS);
                polled
            });
        }
        match (polled, running.timed_out_at()) {
            (Poll::Pending, None) => Poll::Pending,
            (Poll::Pending, Some(due)) => {
                let ending = self.settings.terms().timeout_at(due);
                Poll::Ready(Err(self.end_without_error(ending)))
            }
            (Poll::Ready(Ok(value)), _) => Poll::Ready(Ok(value)),
            (Poll::Ready(Err(error)), _) => {
                R::after_failure(|| self.engine().end(F::FAILURE));
                Poll::Ready(Err(error))
            }
        }
    }

    /// Breaks while the wait lasts, and with an error if the attempt is refused.
    #[cold]
    #[inline(never)]
    fn resume(
        &mut self,
        running: &mut Run,
        context: &mut Context<'_>,
    ) -> ControlFlow<Poll<Ending>> {
        let wait = self.records.record().map(|record| &mut record.wait);
        if let Some(wait) = wait.filter(|wait| !matches!(wait, Wait::Over)) {
            if wait.poll(context).is_pending() {
                return Break(Poll::Pending);
            }
            match self.engine().begin() {
                Ok(ticket) => *running = Run::start(ticket),
                Err(refusal) => return Break(Poll::Ready(refusal)),
            }
        }
        nesting::lend(&mut self.engine().history().notes);
        Continue(())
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
        self.poll_then(context, |_, tried| tried)
    }
}
