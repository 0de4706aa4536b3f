//! Cancelling an async attempt or hook when its time is up.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use super::guards::Place;
use super::{Call, Ending};
use crate::clock::Moment;
use crate::decision::StopReason;
use crate::timer::Timer;

pin_project_lite::pin_project! {
    /// What an attempt holds while it runs: the timer for its timeout, and its place in the bulkhead.
    pub(super) struct Running {
        #[pin]
        timer: Timer,
        place: Place,
    }
}

impl Running {
    pub const IDLE: Self = Self { timer: Timer::NEVER, place: None };

    #[cfg(all(feature = "_reqwest", not(target_family = "wasm")))]
    pub fn timer(self: Pin<&mut Self>) -> Pin<&mut Timer> {
        self.project().timer
    }
}

pin_project_lite::pin_project! {
    pub struct LimitedAttempt<'call, 'a, Body> {
        // Dropped first, so that the place is not free while the body still holds a connection.
        #[pin]
        body: Body,
        #[pin]
        running: Running,
        call: &'call mut Call<'a>,
    }
}

impl<Body: Future> Future for LimitedAttempt<'_, '_, Body> {
    type Output = Option<Body::Output>;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        (this.call)
            .poll_attempt(this.running, context, |call, context| call.poll_body(this.body, context))
            .map(Option::flatten)
    }
}

impl<'a> Call<'a> {
    /// Begins an async attempt and runs its body, under the timeouts and holding a place in the
    /// bulkhead. `None` if it was refused or timed out, or a fault takes the place of its output.
    #[inline]
    pub fn attempt_limited<Body>(&mut self, body: Body) -> LimitedAttempt<'_, 'a, Body> {
        LimitedAttempt { body, running: Running::IDLE, call: self }
    }

    #[inline]
    pub(super) fn poll_attempt<T>(
        &mut self,
        mut running: Pin<&mut Running>,
        context: &mut Context<'_>,
        body: impl FnOnce(&mut Self, &mut Context<'_>) -> Poll<T>,
    ) -> Poll<Option<T>> {
        if !self.is_running && !ready!(self.poll_start(running.as_mut(), context)) {
            return Poll::Ready(None);
        }
        let mut timer = running.project().timer;
        let polled = timer.as_mut().race(context, |context| body(self, context));
        if matches!(polled, Poll::Ready(None)) {
            self.time_out(timer.due());
        }
        polled
    }

    /// Ready with whether the attempt may run.
    fn poll_start(&mut self, running: Pin<&mut Running>, context: &mut Context<'_>) -> Poll<bool> {
        let running = running.project();
        let due = ready!(self.poll_begin(running.place, context));
        Poll::Ready(due.map(|due| running.timer.start(due)).is_some())
    }

    #[cold]
    fn time_out(&mut self, due: Moment) {
        self.fail(if due < self.call_ends() {
            Ending::AttemptTimeout
        } else {
            Ending::TotalTimeout
        });
    }

    /// Runs a hook under the total timeout, and gives `None` if that cancels it.
    pub async fn in_time<Hook: Future>(&self, hook: Hook) -> Option<Hook::Output> {
        until(self.call_ends(), hook).await
    }

    /// Takes what [`in_time`](Self::in_time) gave. If the hook was cancelled, the call ends as timed out.
    pub fn hook_ended<T>(&mut self, output: Option<T>) -> Option<T> {
        if output.is_none() {
            self.history().hook_timed_out = true;
        }
        output
    }

    pub fn hook_timed_out(&self) -> bool {
        self.history.get().is_some_and(|history| history.hook_timed_out)
    }

    /// Runs `on_give_up` under the total timeout. If that is what ended the call, the hook gets the
    /// same allowance afresh: cancelling it at once would lose the dead letter.
    pub async fn in_extra_time<Hook: Future>(&self, hook: Hook) -> Option<Hook::Output> {
        until(self.last_hook_ends(), hook).await
    }

    fn last_hook_ends(&self) -> Moment {
        let (total, due) = (self.settings.total_timeout, self.call_ends());
        let reason = self.failed_attempt().stop_reason();
        let refused_a_wait = total <= self.settings.max_elapsed
            && matches!(reason, Some(StopReason::TimeLimit | StopReason::NoPacerTurn));
        match total.get() {
            // A deadline that was already past as the call began gives nothing to go by.
            Some(Duration::ZERO) => Moment::NEVER,
            Some(_) if refused_a_wait || due.has_passed() => total.end(Moment::now()),
            _ => due,
        }
    }
}

async fn until<Hook: Future>(due: Moment, hook: Hook) -> Option<Hook::Output> {
    let (mut timer, mut hook) = (pin!(Timer::new(due)), pin!(hook));
    poll_fn(|context| timer.as_mut().race(context, |context| hook.as_mut().poll(context))).await
}
