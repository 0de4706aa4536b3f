//! An attempt that gets a second copy if it is slow.

use std::boxed::Box;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};

use super::awaiting::Running;
use super::timer::Timer;
use super::{Call, Fallible, Records, Settings, Tried};
use crate::clock::Moment;
use crate::engine::{Attempt, Judgement, Ticket};
use crate::guards::Hedge;
use crate::observe;

/// The first copy. It tells the hedge how long it ran, even if it is cancelled: timing only the
/// copies that finish would hide the slow ones, and the delay would keep falling.
struct First<'a, Body> {
    copy: Pin<&'a mut Option<Body>>,
    /// Cleared by a failure, which says nothing of how long an answer takes.
    began: Option<(&'a Hedge, Moment)>,
}

/// The second copy is boxed, since few attempts get that far.
enum Stage<Body> {
    Unpolled,
    SecondIsDue(Timer),
    Both { second: Pin<Box<Body>>, _ticket: Ticket },
    FirstAlone,
    SecondAlone(Pin<Box<Body>>),
}

impl<Body: Future> First<'_, Body> {
    fn poll<F>(&mut self, context: &mut Context<'_>) -> Poll<Tried<F>>
    where
        F: Fallible<Outcome = Body::Output>,
    {
        let Some(copy) = self.copy.as_mut().as_pin_mut() else { return Poll::Pending };
        Poll::Ready(F::split(ready!(copy.poll(context))).inspect_err(|_| {
            self.began = None;
            self.copy.set(None);
        }))
    }
}

impl<Body> Drop for First<'_, Body> {
    fn drop(&mut self) {
        if let Some((hedge, began)) = self.began {
            hedge.record(Moment::now().since(began));
        }
    }
}

impl<F: Fallible, R: Records, S: Settings, Run: Running> Call<F, R, S, Run> {
    /// Like `attempt`. `judge` is asked about the error of one copy while the other still runs.
    pub async fn hedged_attempt<Body: Future<Output = F::Outcome>>(
        &mut self,
        hedge: Option<&Hedge>,
        attempt: Option<&Attempt>,
        body: impl Fn() -> Body,
        mut judge: impl FnMut(&mut Self, &F::Error) -> Judgement,
    ) -> Tried<F> {
        if let Some(hedge) = hedge.filter(|_| self.records.record().is_none()) {
            hedge.begin_call();
        }
        let mut running = self.begin_first();
        let copy = pin!(Some(body()));
        let (mut first, mut stage) = (First { copy, began: None }, Stage::Unpolled);
        let mut race = move |call: &mut Self, context: &mut Context<'_>| loop {
            stage = match &mut stage {
                Stage::Unpolled => {
                    first.began = hedge.map(|hedge| (hedge, Moment::now()));
                    let due = first.began.and_then(|(hedge, now)| Some(now.after(hedge.delay()?)));
                    due.map(Timer::new).map_or(Stage::FirstAlone, Stage::SecondIsDue)
                }
                Stage::SecondIsDue(timer) => {
                    if let Some(tried) =
                        ready!(timer.race(context, |context| first.poll::<F>(context)))
                    {
                        return Poll::Ready(tried);
                    }
                    match call.begin_copy(hedge, attempt) {
                        Some(ticket) => Stage::Both { second: Box::pin(body()), _ticket: ticket },
                        None => Stage::FirstAlone,
                    }
                }
                Stage::Both { second, .. } => {
                    let tried = match first.poll::<F>(context) {
                        Poll::Ready(tried) => tried,
                        Poll::Pending => F::split(ready!(second.as_mut().poll(context))),
                    };
                    if !tried.as_ref().is_err_and(|error| call.outlasts(error, &mut judge)) {
                        return Poll::Ready(tried);
                    }
                    // Whichever copy is left goes on under the attempt's own ticket.
                    match std::mem::replace(&mut stage, Stage::FirstAlone) {
                        Stage::Both { second, .. } if first.copy.is_none() => {
                            Stage::SecondAlone(second)
                        }
                        _ => Stage::FirstAlone,
                    }
                }
                Stage::FirstAlone => return first.poll::<F>(context),
                Stage::SecondAlone(second) => return second.as_mut().poll(context).map(F::split),
            };
        };
        poll_fn(|context| self.poll_attempt(&mut running, context, &mut race)).await
    }

    fn begin_copy(&mut self, hedge: Option<&Hedge>, attempt: Option<&Attempt>) -> Option<Ticket> {
        let mut engine = self.engine();
        let ticket = engine.begin_copy(hedge?, attempt)?;
        observe::hedged(&engine.terms.site);
        Some(ticket)
    }

    /// Whether the other copy is to go on after this error.
    fn outlasts(
        &mut self,
        error: &F::Error,
        judge: &mut impl FnMut(&mut Self, &F::Error) -> Judgement,
    ) -> bool {
        self.engine().history().ending = F::FAILURE;
        let judgement = judge(self, error);
        self.engine().history().note_failed_copy(&judgement);
        !judgement.is_final()
    }
}
