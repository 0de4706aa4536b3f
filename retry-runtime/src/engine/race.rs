//! The two copies of a hedged attempt, and which of them decides it.

use std::boxed::Box;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};

use super::guards::Place;
use super::history::Exposure;
use super::timeouts::Running;
use super::{Attempt, Call, Ending, Judgement, Match};
use crate::classify::Verdict;
use crate::guards::{Hedge, HedgedAttempt, Pacer};
use crate::observe;
use crate::timer::Timer;
use crate::writes;

/// What a race needs of the code that drives it.
pub(crate) struct Copies<'a, Make, Split, CanOverlap, Judge> {
    pub make: Make,
    /// Turns a copy's output into a `Result`.
    pub split: Split,
    /// Says whether a second copy can be made while the first runs.
    pub can_overlap: CanOverlap,
    /// Is asked about the error of one copy while the other still runs.
    pub judge: Judge,
    /// Through which a copy can say that it has had its effect.
    pub attempt: Option<&'a Attempt>,
    /// How an attempt ends that gives an error.
    pub failure: Ending,
}

/// A copy's result, or the verdict on a test's fault that took its place.
type Ended<T, E> = Result<Result<T, E>, Verdict>;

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

impl<Body> Race<Body> {
    const fn new() -> Self {
        Self { first: None, second_is_due: Timer::NEVER, stage: Stage::Unpolled, hedged: None }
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

impl<Make, Split, CanOverlap, Judge, Body, T, E> Copies<'_, Make, Split, CanOverlap, Judge>
where
    Make: Fn() -> Body,
    Body: Future,
    Split: Fn(Body::Output) -> Result<T, E>,
    CanOverlap: Fn() -> bool,
    Judge: FnMut(&Call<'_>, &E) -> Judgement,
{
    /// Like `Call::attempt_limited`, with a second copy if the first is slow and there is a hedge.
    pub async fn race(
        mut self,
        call: &mut Call<'_>,
        hedge: Option<&Hedge>,
    ) -> Option<Result<T, E>> {
        let (mut running, mut race) = (pin!(Running::IDLE), pin!(Race::new()));
        let attempt = poll_fn(|context| {
            call.poll_attempt(running.as_mut(), context, |call, context| {
                let before = writes::count();
                let polled = self.poll(race.as_mut(), call, hedge, context);
                call.note_writes_since(before);
                polled
            })
        });
        attempt.await?.ok()
    }

    fn poll(
        &mut self,
        race: Pin<&mut Race<Body>>,
        call: &mut Call<'_>,
        hedge: Option<&Hedge>,
        context: &mut Context<'_>,
    ) -> Poll<Ended<T, E>> {
        let mut this = race.project();
        if matches!(this.stage, Stage::Unpolled) {
            *this.hedged = hedge.map(|hedge| hedge.begin_attempt(call.is_at_first_attempt()));
            let due = this.hedged.as_ref().and_then(HedgedAttempt::second_is_due);
            *this.stage = due.map_or(Stage::FirstAlone, |due| {
                this.second_is_due.as_mut().start(due);
                Stage::BeforeSecond
            });
            this.first.set(Some((self.make)()));
        }
        loop {
            #[cfg(feature = "test-util")]
            call.note_race(
                matches!(this.stage, Stage::BeforeSecond).then(|| this.second_is_due.due()),
                matches!(this.stage, Stage::Both { .. }),
            );
            let mut first = |context: &mut Context<'_>| {
                let Some(copy) = this.first.as_mut().as_pin_mut() else { return Poll::Pending };
                let ended = ready!(call.poll_copy(0, copy, context)).map(&self.split);
                if let (Err(_) | Ok(Err(_)), Some(hedged)) = (&ended, this.hedged.as_mut()) {
                    hedged.first_copy_failed();
                }
                Poll::Ready(ended)
            };
            *this.stage = match this.stage {
                Stage::BeforeSecond => {
                    let timer = this.second_is_due.as_mut();
                    if let Some(ended) = ready!(timer.race(context, first)) {
                        return Poll::Ready(ended);
                    }
                    let may_copy = (self.can_overlap)() && !self.is_applied();
                    let hedged = this.hedged.as_ref().filter(|_| may_copy);
                    match hedged.and_then(|hedged| call.begin_copy(hedged)) {
                        Some(place) => {
                            Stage::Both { second: Box::pin((self.make)()), _place: place }
                        }
                        None => Stage::FirstAlone,
                    }
                }
                Stage::Both { second, .. } => {
                    let (is_first, polled) = match first(context) {
                        Poll::Pending if !self.is_applied() => {
                            (false, call.poll_copy(1, second.as_mut(), context).map_ok(&self.split))
                        }
                        polled => (true, polled),
                    };
                    // The copy that has had its effect goes on alone, lest the other have it too.
                    let keeps_first = match (polled, self.is_applied()) {
                        (Poll::Pending, true) => is_first,
                        (Poll::Ready(ended), false) if self.is_outlasted(&ended, call) => !is_first,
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
                Stage::Unpolled | Stage::FirstAlone => return first(context),
                Stage::SecondAlone(second) => {
                    return call.poll_copy(1, second.as_mut(), context).map_ok(&self.split);
                }
            };
        }
    }

    fn is_applied(&self) -> bool {
        self.attempt.is_some_and(Attempt::is_applied)
    }

    /// Whether the other copy is to go on after this one.
    fn is_outlasted(&mut self, ended: &Ended<T, E>, call: &mut Call<'_>) -> bool {
        let failure = match ended {
            Ok(Ok(_)) => return false,
            Ok(Err(error)) => Ok(error),
            Err(fault) => Err(*fault),
        };
        call.history().ending = self.failure;
        let judgement = match failure {
            Ok(error) => (self.judge)(call, error),
            // A fault ends only its own copy, and gets an error only if it decides the attempt.
            Err(fault) => Judgement::on(fault, &[Match::ANY]),
        };
        let (settings, history) = (call.settings, call.history());
        if let Some(pacer) = settings.guards.pacer.filter(|_| !judgement.is_final()) {
            history.tell_pacer(pacer, settings, &judgement.verdict);
        }
        history.hint_of_copy = judgement.verdict.hint;
        if judgement.leaves_outcome_unknown() {
            history.exposure = Exposure::Unknown;
        }
        !judgement.is_final()
    }
}

impl Call<'_> {
    #[cfg(not(feature = "test-util"))]
    #[expect(clippy::unused_self, reason = "the same interface as with `test-util`")]
    fn poll_copy<Body: Future>(
        &self,
        _copy: usize,
        body: Pin<&mut Body>,
        context: &mut Context<'_>,
    ) -> Poll<Result<Body::Output, Verdict>> {
        body.poll(context).map(Ok)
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
        let mut place = None;
        (guards.take_place(&mut place) && hedged.take_copy()).then_some(())?;
        observe::hedged(self.settings.name);
        Some(place)
    }
}
