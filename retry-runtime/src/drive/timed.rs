//! Cancelling an attempt or a hook when its time is up.

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use super::awaiting::Running;
use super::timer::Timer;
use super::{Call, Fallible, Records, Settings};
use crate::clock::Moment;
use crate::engine::Ticket;
use crate::nesting;

/// An attempt's ticket, and the timer for its timeout.
pub struct Ticketed {
    timer: Timer,
    has_timed_out: bool,
    _ticket: Option<Ticket>,
}

impl Default for Ticketed {
    #[inline]
    fn default() -> Self {
        Self { timer: Timer::NEVER, has_timed_out: false, _ticket: None }
    }
}

impl Running for Ticketed {
    #[inline]
    fn start(ticket: Ticket) -> Self {
        Self { timer: Timer::new(ticket.due), has_timed_out: false, _ticket: Some(ticket) }
    }

    #[inline]
    fn poll<T>(
        &mut self,
        context: &mut Context<'_>,
        body: impl FnOnce(&mut Context<'_>) -> Poll<T>,
    ) -> Poll<T> {
        let output = ready!(poll_until(&mut self.timer, context, body));
        self.has_timed_out = output.is_none();
        output.map_or(Poll::Pending, Poll::Ready)
    }

    #[inline]
    fn timed_out_at(&self) -> Option<Moment> {
        self.has_timed_out.then(|| self.timer.due())
    }
}

/// Calls nested in `work` are told when it will be cancelled.
#[inline]
fn poll_until<T>(
    timer: &mut Timer,
    context: &mut Context<'_>,
    work: impl FnOnce(&mut Context<'_>) -> Poll<T>,
) -> Poll<Option<T>> {
    let due = timer.due();
    timer.race(context, |context| nesting::within(due, || work(context)))
}

async fn until<Hook: Future>(due: Moment, hook: Hook) -> Option<Hook::Output> {
    let (mut timer, mut hook) = (Timer::new(due), pin!(hook));
    poll_fn(|context| poll_until(&mut timer, context, |context| hook.as_mut().poll(context))).await
}

impl<F: Fallible, R: Records, S: Settings, Run> Call<F, R, S, Run> {
    /// Runs a hook under the total timeout. If that cancels it, the call ends as timed out.
    pub async fn in_time<Hook: Future>(&mut self, hook: Hook) -> Option<Hook::Output> {
        let due = self.settings.terms().deadlines.call_ends;
        let output = until(due, hook).await;
        if output.is_none() {
            self.engine().history().was_cut_short = true;
        }
        output
    }

    /// Runs `on_give_up` under the total timeout. If that is what ended the call, the hook gets the
    /// same allowance afresh: cancelling it at once would lose the dead letter.
    pub async fn in_extra_time<Hook: Future>(
        &mut self,
        total_timeout: Option<Duration>,
        hook: Hook,
    ) -> Option<Hook::Output> {
        let deadlines = self.settings.terms().deadlines;
        let refused_a_wait =
            deadlines.total_is_nearest() && self.engine().history().is_out_of_time();
        let due = match (deadlines.call_ends, total_timeout) {
            // A deadline that was already past as the call began gives nothing to go by.
            (_, Some(Duration::ZERO)) => Moment::NEVER,
            (due, Some(allowance)) if refused_a_wait || due.has_passed() => {
                Moment::now().after(allowance)
            }
            (due, _) => due,
        };
        until(due, hook).await
    }
}
