//! An async attempt that never ends, and so moves the clock to whatever can end it.

use std::iter::successors;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Waker};
use std::time::Duration;

use super::record::{Course, RaceStage, Record};
use crate::clock::Moment;
use crate::clock::simulation::Simulation;

/// The real time that is given to what the clock cannot see: a hedged copy that waits for a socket,
/// or a timeout of the test's own.
pub(super) const PATIENCE: Duration = Duration::from_secs(5);

/// Clones share their state.
#[derive(Clone, Default)]
pub(super) struct Hang(Arc<Mutex<Waiting>>);

#[derive(Default)]
struct Waiting {
    /// The timeline's count of changes at the last poll.
    changes_seen: Option<u64>,
    /// Set once the real time is running.
    waker: Option<Waker>,
    is_out_of_patience: bool,
}

/// Nothing is left that could end the attempt.
pub(super) struct Endless;

impl Hang {
    /// The next moment at which something happens to a call or to one around it.
    pub fn next_event(&self, calls: &[Record], call: usize) -> Moment {
        let (mut next, is_patient) = (Moment::NEVER, !self.lock().is_out_of_patience);
        for Record { attempt, .. } in successors(calls.get(call), |it| calls.get(it.parent?)) {
            let one_runs = attempt.copies.iter().any(|it| !matches!(it, Course::Hangs(_)));
            match attempt.race {
                _ if attempt.is_blocking => break,
                // Moving the clock would time out a copy that is about to win.
                RaceStage::Both if one_runs && is_patient => break,
                RaceStage::SecondIsDue(due) => next = next.min(due),
                _ => {}
            }
            next = next.min(attempt.due);
        }
        next
    }

    pub fn poll(&self, next_event: Moment, context: &Context<'_>) -> Result<(), Endless> {
        let is_ahead = next_event != Moment::NEVER && !next_event.has_passed();
        match Simulation::current().filter(|_| is_ahead) {
            Some(time) => self.move_clock(&time, next_event),
            None => return self.wait_really(context),
        }
        context.waker().wake_by_ref();
        Ok(())
    }

    /// As a wait does: to the next timer, after a whole turn of the executor in which nothing changed.
    fn move_clock(&self, time: &Simulation, limit: Moment) {
        let timeline = time.timeline();
        let (changes, next_due) = (timeline.changes, timeline.next_due());
        drop(timeline);
        let is_idle = self.lock().changes_seen.replace(changes) == Some(changes);
        if is_idle {
            time.advance_to(next_due.map_or(limit, |due| due.min(limit)));
        }
    }

    /// On a thread, since tokio's clock may be paused, and would then skip the wait.
    fn wait_really(&self, context: &Context<'_>) -> Result<(), Endless> {
        let mut waiting = self.lock();
        if waiting.is_out_of_patience {
            return Err(Endless);
        }
        if waiting.waker.replace(context.waker().clone()).is_some() {
            return Ok(());
        }
        let hang = Arc::downgrade(&self.0);
        let alarm = std::thread::Builder::new().spawn(move || {
            std::thread::sleep(PATIENCE);
            let waker = hang.upgrade().map(Self).and_then(|hang| {
                let mut waiting = hang.lock();
                waiting.is_out_of_patience = true;
                waiting.waker.take()
            });
            waker.into_iter().for_each(Waker::wake);
        });
        alarm.map(drop).map_err(|_| Endless)
    }

    fn lock(&self) -> MutexGuard<'_, Waiting> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
