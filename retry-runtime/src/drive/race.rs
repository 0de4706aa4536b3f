//! The two copies of a hedged attempt, and which of them decides it.

use std::boxed::Box;
use std::ops::Deref;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use super::timer::Timer;
use super::{Call, Fallible, Records, Settings, Tried};
use crate::clock::Moment;
use crate::engine::{Attempt, Judgement, Ticket};
use crate::guards::Hedge;
use crate::observe;

/// What a race needs of its front end.
pub(crate) trait Copies<F: Fallible, Call> {
    type Copy: Future;

    fn make(&mut self) -> Self::Copy;

    fn receive(&mut self, output: <Self::Copy as Future>::Output) -> Tried<F>;

    /// Whether a second copy can be made while the first runs.
    fn can_overlap(&self) -> bool {
        true
    }

    fn attempt(&self) -> Option<&Attempt> {
        None
    }

    fn is_applied(&self) -> bool {
        self.attempt().is_some_and(Attempt::is_applied)
    }

    /// Asked about the error of one copy while the other still runs.
    fn judge(&mut self, call: &mut Call, error: &F::Error) -> Judgement;
}

pin_project_lite::pin_project! {
    /// The copies of one attempt. With no hedge there is only ever one.
    pub(crate) struct Race<H: Deref<Target = Hedge>, Body> {
        #[pin]
        first: Option<Body>,
        stage: Stage<Body>,
        stopwatch: Stopwatch<H>,
    }
}

/// The second copy is boxed, since few attempts get that far.
enum Stage<Body> {
    Unpolled,
    SecondIsDue(Timer),
    Both { second: Pin<Box<Body>>, _ticket: Ticket },
    FirstAlone,
    SecondAlone(Pin<Box<Body>>),
}

impl<Body> Stage<Body> {
    #[inline]
    fn until(second_is_due: Option<Moment>) -> Self {
        second_is_due.map(Timer::new).map_or(Self::FirstAlone, Self::SecondIsDue)
    }
}

/// Tells the hedge how long the first copy ran, even if it is cancelled: timing only the copies
/// that finish would hide the slow ones, and the delay would keep falling.
struct Stopwatch<H: Deref<Target = Hedge>> {
    hedge: Option<H>,
    /// Cleared by a failure, which says nothing of how long an answer takes.
    began: Option<Moment>,
}

impl<H: Deref<Target = Hedge>> Stopwatch<H> {
    /// Gives the moment at which a second copy is due.
    #[inline]
    fn start(&mut self) -> Option<Moment> {
        let (hedge, now) = (self.hedge.as_deref()?, Moment::now());
        self.began = hedge.learns().then_some(now);
        Some(now.after(hedge.delay()?))
    }

    #[inline]
    fn stop(&mut self) {
        if let (Some(began), Some(hedge)) = (self.began.take(), &self.hedge) {
            hedge.record_since(began);
        }
    }
}

impl<H: Deref<Target = Hedge>> Drop for Stopwatch<H> {
    #[inline]
    fn drop(&mut self) {
        self.stop();
    }
}

impl<H: Deref<Target = Hedge>, Body: Future> Race<H, Body> {
    #[inline]
    pub fn new(hedge: Option<H>) -> Self {
        Self { first: None, stage: Stage::Unpolled, stopwatch: Stopwatch { hedge, began: None } }
    }

    #[inline]
    pub fn poll<F: Fallible, R: Records, S: Settings, Run>(
        mut self: Pin<&mut Self>,
        call: &mut Call<F, R, S, Run>,
        context: &mut Context<'_>,
        copies: &mut impl Copies<F, Call<F, R, S, Run>, Copy = Body>,
    ) -> Poll<Tried<F>> {
        let this = self.as_mut().project();
        if matches!(this.stage, Stage::FirstAlone) {
            return poll_first(this.first, &mut this.stopwatch.began, context, copies);
        }
        self.poll_stages(call, context, copies)
    }

    fn poll_stages<F: Fallible, R: Records, S: Settings, Run>(
        self: Pin<&mut Self>,
        call: &mut Call<F, R, S, Run>,
        context: &mut Context<'_>,
        copies: &mut impl Copies<F, Call<F, R, S, Run>, Copy = Body>,
    ) -> Poll<Tried<F>> {
        let mut this = self.project();
        if matches!(this.stage, Stage::Unpolled) {
            *this.stage = Stage::until(this.stopwatch.start());
            this.first.set(Some(copies.make()));
        }
        let Stopwatch { hedge, began } = this.stopwatch;
        loop {
            let mut first = |context: &mut Context<'_>, copies: &mut _| {
                poll_first(this.first.as_mut(), began, context, copies)
            };
            *this.stage = match this.stage {
                Stage::SecondIsDue(timer) => {
                    if let Some(tried) =
                        ready!(timer.race(context, |context| first(context, copies)))
                    {
                        return Poll::Ready(tried);
                    }
                    let hedge = hedge.as_deref().filter(|_| copies.can_overlap());
                    match hedge.and_then(|hedge| call.begin_copy(hedge, copies.attempt())) {
                        Some(ticket) => {
                            Stage::Both { second: Box::pin(copies.make()), _ticket: ticket }
                        }
                        None => Stage::FirstAlone,
                    }
                }
                Stage::Both { second, .. } => {
                    let (is_first, polled) = match first(context, copies) {
                        Poll::Pending if !copies.is_applied() => {
                            (false, second.as_mut().poll(context).map(|it| copies.receive(it)))
                        }
                        polled => (true, polled),
                    };
                    // The copy that has had its effect goes on alone, lest the other have it too.
                    let keeps_first = match (polled, copies.is_applied()) {
                        (Poll::Pending, true) => is_first,
                        (Poll::Ready(Err(error)), false) if call.outlasts(&error, copies) => {
                            !is_first
                        }
                        (polled, _) => return polled,
                    };
                    // Whichever copy is left goes on under the attempt's own ticket.
                    match std::mem::replace(this.stage, Stage::FirstAlone) {
                        Stage::Both { second, .. } if !keeps_first => {
                            this.first.set(None);
                            Stage::SecondAlone(second)
                        }
                        _ => Stage::FirstAlone,
                    }
                }
                Stage::Unpolled | Stage::FirstAlone => return first(context, copies),
                Stage::SecondAlone(second) => {
                    return second.as_mut().poll(context).map(|it| copies.receive(it));
                }
            };
        }
    }
}

#[inline]
fn poll_first<F: Fallible, Call, C: Copies<F, Call>>(
    copy: Pin<&mut Option<C::Copy>>,
    began: &mut Option<Moment>,
    context: &mut Context<'_>,
    copies: &mut C,
) -> Poll<Tried<F>> {
    let Some(copy) = copy.as_pin_mut() else { return Poll::Pending };
    Poll::Ready(copies.receive(ready!(copy.poll(context))).inspect_err(|_| *began = None))
}

impl<F: Fallible, R: Records, S: Settings, Run> Call<F, R, S, Run> {
    fn begin_copy(&mut self, hedge: &Hedge, attempt: Option<&Attempt>) -> Option<Ticket> {
        let mut engine = self.engine();
        let ticket = engine.begin_copy(hedge, attempt)?;
        observe::hedged(&engine.terms.site);
        Some(ticket)
    }

    /// Whether the other copy is to go on after this error.
    fn outlasts(&mut self, error: &F::Error, copies: &mut impl Copies<F, Self>) -> bool {
        self.engine().history().ending = F::FAILURE;
        let judgement = copies.judge(self, error);
        self.engine().history().note_failed_copy(&judgement);
        !judgement.is_final()
    }
}
