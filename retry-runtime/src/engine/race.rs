//! The two copies of a hedged attempt, and which of them decides it.

use std::boxed::Box;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};

use super::guards::Place;
use super::history::Exposure;
use super::timeouts::Running;
use super::{Call, Ending, Judgement};
use crate::guards::{Hedge, HedgedAttempt, Pacer};
use crate::observe;
use crate::timer::Timer;
use crate::writes;

/// What a race needs of the code that drives it.
pub(crate) trait Copies {
    type Copy: Future;
    type Value;
    type Error;
    /// How an attempt ends that gives an `Error`.
    const FAILURE: Ending;

    fn make(&mut self) -> Self::Copy;

    fn receive(&mut self, output: <Self::Copy as Future>::Output) -> Tried<Self>;

    /// Whether a second copy can be made while the first runs.
    fn can_overlap(&self) -> bool {
        true
    }

    /// Whether a copy has said that it has had its effect.
    fn is_applied(&self) -> bool {
        false
    }

    /// Asked about the error of one copy while the other still runs.
    fn judge(&mut self, call: &Call<'_>, error: &Self::Error) -> Judgement;
}

type Tried<C> = Result<<C as Copies>::Value, <C as Copies>::Error>;

pin_project_lite::pin_project! {
    /// The copies of one attempt. With no hedge there is only ever one.
    struct Race<Body> {
        #[pin]
        first: Option<Body>,
        #[pin]
        second_is_due: Timer,
        stage: Stage<Body>,
        hedged: Option<HedgedAttempt>,
    }
}

/// The second copy is boxed, since few attempts get that far.
enum Stage<Body> {
    Unpolled,
    BeforeSecond,
    Both { second: Pin<Box<Body>>, _place: Place },
    FirstAlone,
    SecondAlone(Pin<Box<Body>>),
}

impl<Body: Future> Race<Body> {
    const fn new() -> Self {
        Self { first: None, second_is_due: Timer::NEVER, stage: Stage::Unpolled, hedged: None }
    }

    fn poll<C: Copies<Copy = Body>>(
        self: Pin<&mut Self>,
        call: &mut Call<'_>,
        hedge: Option<&Hedge>,
        copies: &mut C,
        context: &mut Context<'_>,
    ) -> Poll<Tried<C>> {
        let mut this = self.project();
        if matches!(this.stage, Stage::Unpolled) {
            *this.hedged = hedge.map(|hedge| hedge.begin_attempt(call.is_at_first_attempt()));
            let due = this.hedged.as_ref().and_then(HedgedAttempt::second_is_due);
            *this.stage = due.map_or(Stage::FirstAlone, |due| {
                this.second_is_due.as_mut().start(due);
                Stage::BeforeSecond
            });
            this.first.set(Some(copies.make()));
        }
        loop {
            #[cfg(feature = "test-util")]
            call.note_race(
                matches!(this.stage, Stage::BeforeSecond).then(|| this.second_is_due.due()),
                matches!(this.stage, Stage::Both { .. }),
            );
            let mut first = |context: &mut Context<'_>, copies: &mut C| {
                let Some(copy) = this.first.as_mut().as_pin_mut() else { return Poll::Pending };
                let tried = copies.receive(ready!(copy.poll(context)));
                if let (Err(_), Some(hedged)) = (&tried, this.hedged.as_mut()) {
                    hedged.first_copy_failed();
                }
                Poll::Ready(tried)
            };
            *this.stage = match this.stage {
                Stage::BeforeSecond => {
                    let timer = this.second_is_due.as_mut();
                    if let Some(tried) = ready!(timer.race(context, |it| first(it, copies))) {
                        return Poll::Ready(tried);
                    }
                    let may_copy = copies.can_overlap() && !copies.is_applied();
                    let hedged = this.hedged.as_ref().filter(|_| may_copy);
                    match hedged.and_then(|hedged| call.begin_copy(hedged)) {
                        Some(place) => {
                            Stage::Both { second: Box::pin(copies.make()), _place: place }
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
                    // Whichever copy is left goes on in the attempt's own place.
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

impl Call<'_> {
    /// Like `attempt_limited`, with a second copy if the first is slow and there is a hedge.
    pub(crate) async fn hedged_attempt<C: Copies>(
        &mut self,
        hedge: Option<&Hedge>,
        #[cfg_attr(feature = "test-util", expect(unused_mut))] mut copies: C,
    ) -> Option<Tried<C>> {
        #[cfg(feature = "test-util")]
        let mut copies = self.with_faults(copies);
        let (mut running, mut race) = (pin!(Running::IDLE), pin!(Race::new()));
        let tried = poll_fn(|context| {
            self.poll_attempt(running.as_mut(), context, |call, context| {
                let before = writes::count();
                let polled = race.as_mut().poll(call, hedge, &mut copies, context);
                call.note_writes_since(before);
                polled
            })
        })
        .await;
        #[cfg(feature = "test-util")]
        let tried = tried.and_then(super::faults::unless_injected);
        tried
    }

    fn is_at_first_attempt(&self) -> bool {
        self.history.get().is_none_or(|history| history.exposure == Exposure::NothingRan)
    }

    /// Asks the guards and the hedge for a second copy, which shares the attempt's timeout.
    fn begin_copy(&mut self, hedged: &HedgedAttempt) -> Option<Place> {
        let (guards, history) = (&self.settings.guards, self.history.get());
        let began = history.map_or(self.started, |history| history.attempt_began);
        let is_too_late =
            self.settings.attempt_timeout.end(began).min(self.call_ends()).has_passed();
        let is_paced = guards.pacer.is_some_and(Pacer::is_pacing);
        if is_too_late
            || is_paced
            || guards.is_stopped()
            || !guards.allow_another(history.map(|it| &it.held))
        {
            return None;
        }
        let place = guards.take_place().filter(|_| hedged.take_copy())?;
        observe::hedged(self.settings.name);
        Some(place)
    }

    /// Whether the other copy is to go on after this error.
    fn outlasts<C: Copies>(&mut self, error: &C::Error, copies: &mut C) -> bool {
        self.history().ending = C::FAILURE;
        let judgement = copies.judge(self, error);
        let (settings, history) = (self.settings, self.history());
        if !judgement.is_final() {
            history.tell_pacer(settings, &judgement.verdict);
        }
        history.hint_of_copy = judgement.verdict.hint;
        if judgement.leaves_outcome_unknown() {
            history.exposure = Exposure::Unknown;
        }
        !judgement.is_final()
    }
}
