//! Waiting for the pacer's turn, which comes after the pause and before the other guards.

use std::boxed::Box;
use std::mem::take;
use std::ops::ControlFlow::{self, Break, Continue};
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
use crate::guards::pacer::{InFlight, Pacer, Refusal, Request, Sent, Turn, Waiter};
use crate::guards::{BreakerState, CircuitBreaker};
use crate::shared_settings::StopListener;
use crate::timer::Timer;

/// A call's dealings with its pacer.
#[derive(Default)]
pub(super) struct Pacing {
    waiting: Option<Box<Waiting>>,
    /// Why the attempt is not to run.
    pub refusal: Option<Ending>,
    /// `None` if the attempt needed no turn.
    in_flight: Option<InFlight>,
    /// Whether the next attempt has already had its wait.
    has_waited_early: bool,
}

impl Pacing {
    pub fn is_waiting(&self) -> bool {
        self.waiting.is_some()
    }
}

type Outcome = Result<InFlight, Ending>;

struct Waiting {
    waiter: Waiter,
    stop: Option<StopListener>,
    timer: Option<Pin<Box<Timer>>>,
}

impl Waiting {
    /// The outcome, or when to look again and whether this is the first waiter.
    fn look(&mut self, now: Moment, waker: &Waker) -> ControlFlow<Outcome, (Moment, bool)> {
        if self.stop.as_mut().is_some_and(|stop| stop.poll(waker).is_ready()) {
            return Break(Err(Ending::Stopped));
        }
        match self.waiter.poll(now, waker) {
            Turn::Go(in_flight) => Break(Ok(in_flight)),
            Turn::HintTooLong => Break(Err(Ending::HintTooLong)),
            Turn::TooLate => Break(Err(Ending::NoTurn)),
            Turn::Wait { until, is_first } => Continue((until, is_first)),
        }
    }

    fn poll(&mut self, context: &mut Context<'_>) -> Poll<Outcome> {
        let mut now = Moment::now();
        loop {
            let at = match self.look(now, context.waker()) {
                Break(outcome) => return Poll::Ready(outcome),
                Continue((at, _)) => at,
            };
            // An earlier timer stays: to look too soon does no harm.
            self.timer.take_if(|timer| timer.due() > at);
            let timer = self.timer.get_or_insert_with(|| Box::pin(Timer::new(at)));
            ready!(timer.as_mut().poll(context));
            now = Moment::now().max(timer.due());
            self.timer = None;
        }
    }

    fn block(&mut self) -> Outcome {
        let waker = Waker::from(Arc::new(Unpark(thread::current())));
        let mut now = Moment::now();
        loop {
            match self.look(now, &waker) {
                Break(outcome) => return outcome,
                // Under tokio's paused clock, only this count shows that the thread has slept.
                Continue((at, is_first)) if park(at.since(now), at, is_first) => now = at,
                Continue(_) => {}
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
    #[cold]
    pub(super) fn poll_turn(&mut self, pacer: &Pacer, context: &mut Context<'_>) -> Poll<()> {
        if let Some(waiting) = self.queue_unless_free(pacer) {
            let outcome = ready!(waiting.poll(context));
            self.end_wait(outcome);
        }
        Poll::Ready(())
    }

    /// For a sync body that is told its time limit, which counts from its turn.
    pub(super) fn wait_for_turn_early(&mut self) {
        if let Some(pacer) = self.settings.guards.pacer.filter(|pacer| pacer.is_active()) {
            self.wait_for_turn(pacer);
            self.history().pacing.has_waited_early = true;
        }
    }

    /// Like [`poll_turn`](Self::poll_turn), on this thread.
    #[cold]
    pub(super) fn wait_for_turn(&mut self, pacer: &Pacer) {
        if self.history.get_mut().is_some_and(|it| take(&mut it.pacing.has_waited_early)) {
            return;
        }
        if let Some(outcome) = self.queue_unless_free(pacer).map(Waiting::block) {
            self.end_wait(outcome);
        }
    }

    /// `None` if there is nothing to wait for.
    fn queue_unless_free(&mut self, pacer: &Pacer) -> Option<&mut Waiting> {
        let history = self.history.get();
        if !history.is_some_and(|history| history.pacing.is_waiting()) {
            let now = if history.is_some() { Moment::now() } else { self.started };
            if !pacer.is_active() {
                pacer.count_unpaced(self.settings.cost, now);
                return None;
            }
            self.ask_for_turn(pacer, now);
        }
        self.history.get_mut()?.pacing.waiting.as_deref_mut()
    }

    /// Refuses a call that could not use a turn, takes one that is free, or joins the queue.
    #[inline(never)]
    fn ask_for_turn(&mut self, pacer: &Pacer, now: Moment) {
        let (settings, call_ends, stop) = (self.settings, self.call_ends(), self.stop_listener());
        let history = self.history();
        let request = Request {
            cost: settings.cost,
            failures: history.streak,
            is_last: history.attempt.max_attempts == Some(history.streak.saturating_add(1)),
            limit: history.waits.limit(),
            longest_hint: settings.max_retry_after.get().unwrap_or(Duration::MAX),
        };
        let is_open = |breaker: &CircuitBreaker| breaker.state() == BreakerState::Open;
        let outcome = if now >= call_ends {
            Some(Err(Ending::TooLate))
        } else if history.decision.attempts > 0 && settings.guards.is_stopped() {
            Some(Err(Ending::Stopped))
        } else if settings.guards.breaker.is_some_and(is_open) {
            Some(Err(Ending::CircuitOpen))
        } else {
            pacer.try_turn(settings.name, request, now).map(Ok)
        };
        match outcome {
            Some(outcome) => self.end_wait(outcome),
            None => {
                let waiter = pacer.join(settings.name, request);
                history.pacing.waiting = Some(Box::new(Waiting { waiter, stop, timer: None }));
            }
        }
    }

    fn end_wait(&mut self, outcome: Outcome) {
        let refusal = outcome.as_ref().err().copied();
        self.history().pacing = Pacing { refusal, in_flight: outcome.ok(), ..Pacing::default() };
    }

    #[cold]
    pub(super) fn tell_pacer_of_success(&mut self, pacer: &Pacer) {
        match self.history.get_mut() {
            Some(history) => history.report(self.settings, |sent| pacer.accepted(sent)),
            None => pacer.accepted(Sent::unpaced(self.started, self.settings.cost)),
        }
    }
}

impl History {
    /// The pacer hears what the server said, whatever the filter chose to do about it.
    pub(super) fn tell_pacer(&mut self, pacer: &Pacer, settings: &Settings<'_>, verdict: &Verdict) {
        let (is_throttled, hint) = (verdict.is_throttled(), verdict.retry_after());
        let (ending, failures, is_quiet) = (self.ending, self.streak, settings.is_quiet);
        let is_last = self.attempt.max_attempts == Some(failures);
        let is_out_of_time = self.pacing.in_flight.is_some() && self.waits.limit().has_passed();
        self.report(settings, |sent| match ending {
            Ending::Error if is_throttled || hint.is_some() => {
                let refusal = Refusal {
                    sent,
                    at: Moment::now(),
                    is_throttled,
                    hint,
                    failures,
                    is_last,
                    is_quiet,
                };
                pacer.refused(settings.name, refusal);
            }
            _ if is_out_of_time => pacer.ran_out_of_time(sent, Moment::now()),
            Ending::Error if verdict.is_transient() || verdict.is_refusal() => {}
            Ending::Error | Ending::NoValue | Ending::NotReady => pacer.accepted(sent),
            _ => {}
        });
    }

    /// The attempt stays in flight until `tell` has run, so that nobody goes before its news is in.
    fn report(&mut self, settings: &Settings<'_>, tell: impl FnOnce(Sent)) {
        let in_flight = self.pacing.in_flight.take();
        tell(
            in_flight
                .as_ref()
                .map_or(Sent::unpaced(self.attempt_began, settings.cost), |it| it.sent),
        );
    }
}
