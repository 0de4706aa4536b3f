//! Waiting for the pacer's turn, which comes after the pause and before the other guards.

use std::boxed::Box;
use std::mem::take;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker, ready};
use std::thread::{self, Thread};
use std::time::Duration;

use super::history::History;
use super::{Call, Ending, Settings};
use crate::classify::Verdict;
#[cfg(feature = "test-util")]
use crate::clock::simulation::Simulation;
use crate::clock::{Instant, Moment};
use crate::guards::pacer::{Answer, Pacer, Sent, Turn, Waiter};
use crate::guards::{BreakerState, CircuitBreaker};
use crate::shared_settings::StopListener;
use crate::timer::Timer;

/// A call's dealings with its pacer.
#[derive(Default)]
pub(super) struct Pacing {
    waiting: Option<Box<Waiting>>,
    /// Why the attempt is not to run.
    pub refusal: Option<Ending>,
    /// `None` if the attempt was the first, and was not paced.
    sent: Option<Sent>,
    /// Whether the next attempt has already had its wait.
    has_waited_early: bool,
}

impl Pacing {
    pub fn is_waiting(&self) -> bool {
        self.waiting.is_some()
    }
}

struct Waiting {
    waiter: Waiter,
    stop: Option<StopListener>,
    /// The nearer of the call's time limits.
    limit: Moment,
    timer: Option<Pin<Box<Timer>>>,
}

enum Look {
    Over(Result<Sent, Ending>),
    Again { at: Moment, is_first: bool },
}

impl Waiting {
    fn look(&mut self, now: Moment, waker: &Waker) -> Look {
        if self.stop.as_mut().is_some_and(|stop| stop.poll(waker).is_ready()) {
            return Look::Over(Err(Ending::Stopped));
        }
        if now >= self.limit {
            return Look::Over(Err(Ending::NoTurn));
        }
        match self.waiter.poll(now, waker) {
            Turn::Go(sent) => Look::Over(Ok(sent)),
            Turn::HintTooLong => Look::Over(Err(Ending::HintTooLong)),
            Turn::Wait { earliest, .. } if earliest > self.limit => Look::Over(Err(Ending::NoTurn)),
            Turn::Wait { until, is_first, .. } => {
                Look::Again { at: until.min(self.limit), is_first }
            }
        }
    }

    fn poll(&mut self, context: &mut Context<'_>) -> Poll<Result<Sent, Ending>> {
        let mut now = Moment::now();
        loop {
            let at = match self.look(now, context.waker()) {
                Look::Over(outcome) => return Poll::Ready(outcome),
                Look::Again { at, .. } => at,
            };
            // An earlier timer stays: to look too soon does no harm.
            self.timer.take_if(|timer| timer.due() > at);
            let timer = self.timer.get_or_insert_with(|| Box::pin(Timer::new(at)));
            ready!(timer.as_mut().poll(context));
            now = Moment::now().max(timer.due());
            self.timer = None;
        }
    }

    fn block(&mut self) -> Result<Sent, Ending> {
        let waker = Waker::from(Arc::new(Unpark(thread::current())));
        let mut now = Moment::now();
        loop {
            match self.look(now, &waker) {
                Look::Over(outcome) => return outcome,
                // Under tokio's paused clock, only this count shows that the thread has slept.
                Look::Again { at, is_first } if park(at.since(now), at, is_first) => now = at,
                Look::Again { .. } => {}
            }
            now = now.max(Moment::now());
        }
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// Says whether the whole wait has passed, and was not cut short by a waker.
#[cfg_attr(not(feature = "test-util"), expect(unused_variables))]
fn park(wait: Duration, ends: Moment, is_first: bool) -> bool {
    let park_for = |wait| {
        let start = Instant::now();
        thread::park_timeout(wait);
        start.elapsed() >= wait
    };
    #[cfg(feature = "test-util")]
    if let Some(simulation) = Simulation::current() {
        // The first waiter moves the clock. Any other gives it a real second to do so.
        let is_over = is_first || park_for(Duration::from_secs(1));
        if is_over {
            simulation.advance_to(ends);
        }
        return is_over;
    }
    park_for(wait)
}

impl Call<'_> {
    /// Ready once the attempt has its turn, or has been refused one.
    #[inline]
    pub(super) fn poll_turn(&mut self, context: &mut Context<'_>) -> Poll<()> {
        match self.settings.guards.pacer {
            Some(pacer) => self.poll_pacer(pacer, context),
            None => Poll::Ready(()),
        }
    }

    #[cold]
    fn poll_pacer(&mut self, pacer: &Pacer, context: &mut Context<'_>) -> Poll<()> {
        if let Some(waiting) = self.queue_unless_free(pacer) {
            let outcome = ready!(waiting.poll(context));
            self.end_wait(outcome);
        }
        Poll::Ready(())
    }

    /// Like [`poll_turn`](Self::poll_turn), on this thread.
    #[inline]
    pub(super) fn wait_for_turn(&mut self) {
        if let Some(pacer) = self.settings.guards.pacer {
            self.block_on_pacer(pacer);
        }
    }

    /// For a sync body that is told its time limit, which counts from its turn.
    pub(super) fn wait_for_turn_early(&mut self) {
        if let Some(pacer) = self.settings.guards.pacer.filter(|pacer| pacer.is_pacing()) {
            self.block_on_pacer(pacer);
            self.history().pacing.has_waited_early = true;
        }
    }

    #[cold]
    fn block_on_pacer(&mut self, pacer: &Pacer) {
        if self.history.get_mut().is_some_and(|it| take(&mut it.pacing.has_waited_early)) {
            return;
        }
        if let Some(outcome) = self.queue_unless_free(pacer).map(Waiting::block) {
            self.end_wait(outcome);
        }
    }

    /// `None` if there is nothing to wait for.
    fn queue_unless_free(&mut self, pacer: &Pacer) -> Option<&mut Waiting> {
        let is_waiting = self.history.get().is_some_and(|history| history.pacing.is_waiting());
        if !is_waiting && !self.settle_at_once(pacer) {
            let waiting = Waiting {
                waiter: pacer.join(self.settings.name, self.settings.longest_hint()),
                stop: self.stop_listener(),
                limit: self.history().waits.limit(),
                timer: None,
            };
            self.history().pacing.waiting = Some(Box::new(waiting));
        }
        self.history.get_mut()?.pacing.waiting.as_deref_mut()
    }

    /// Takes a turn that is free, or refuses a call that could not use one. False if it must wait.
    fn settle_at_once(&mut self, pacer: &Pacer) -> bool {
        let Settings { name, guards, .. } = *self.settings;
        let history = self.history.get();
        let now = if history.is_some() { Moment::now() } else { self.started };
        if pacer.is_pacing() {
            let is_open = |breaker: &CircuitBreaker| breaker.state() == BreakerState::Open;
            let has_failed = history.is_some_and(|history| history.decision.attempts > 0);
            let refusal = match guards.breaker {
                _ if now >= self.call_ends() => Some(Ending::TooLate),
                _ if has_failed && guards.is_stopped() => Some(Ending::Stopped),
                Some(breaker) if is_open(breaker) => Some(Ending::CircuitOpen),
                _ => None,
            };
            if let Some(refusal) = refusal {
                self.end_wait(Err(refusal));
                return true;
            }
        }
        let Some(sent) = pacer.try_turn(name, now) else { return false };
        if sent.is_paced() || history.is_some() {
            self.end_wait(Ok(sent));
        }
        true
    }

    fn end_wait(&mut self, outcome: Result<Sent, Ending>) {
        self.history().pacing =
            Pacing { refusal: outcome.err(), sent: outcome.ok(), ..Pacing::default() };
    }

    #[inline]
    pub(super) fn tell_pacer_of_success(&self) {
        if let Some(pacer) = self.settings.guards.pacer {
            self.report_accepted(pacer);
        }
    }

    #[cold]
    fn report_accepted(&self, pacer: &Pacer) {
        let sent = self.history.get().and_then(|history| history.pacing.sent);
        pacer.accepted(sent.unwrap_or(Sent::unpaced(self.started)));
    }
}

impl History {
    /// The pacer hears what the server said, whatever the filter chose to do about it.
    pub(super) fn tell_pacer(&self, settings: &Settings<'_>, verdict: &Verdict) {
        let Some(pacer) = settings.guards.pacer else { return };
        let sent = self.pacing.sent.unwrap_or(Sent::unpaced(self.attempt_began));
        let (is_throttled, hint) = (verdict.is_throttled(), verdict.retry_after());
        match self.ending {
            Ending::Error if is_throttled || hint.is_some() => {
                let (failures, is_quiet) = (self.streak, settings.is_quiet);
                let answer = Answer { is_throttled, hint, failures, is_quiet };
                pacer.refused(self.name, sent, Moment::now(), answer);
            }
            Ending::Error if verdict.is_transient() || verdict.is_refusal() => {}
            Ending::Error | Ending::NoValue | Ending::NotReady => pacer.accepted(sent),
            _ => {}
        }
    }
}
