//! The engine's handle on a call that faults may be injected into.

use std::any::type_name;
use std::format;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use super::Fault;
use super::hang::{Hang, PATIENCE};
use super::injector::{ENCLOSING, Injector};
use super::record::{CallName, Course, RaceStage, Record, Running};
use super::script::Offer;
use crate::clock::Moment;
use crate::decision::StopReason;

pub(crate) struct Watched {
    injector: Injector,
    index: usize,
}

/// While it lives, calls that begin on this thread are nested in one call.
pub(crate) struct InBody(Option<usize>);

impl Drop for InBody {
    fn drop(&mut self) {
        ENCLOSING.set(self.0);
    }
}

impl Watched {
    pub fn at(address: usize) -> Option<Self> {
        let injector = Injector::active()?;
        let index = *injector.state().by_address.get(&address)?;
        Some(Self { injector, index })
    }

    pub fn begin(address: usize, function: &'static str) -> Option<Self> {
        let injector = Injector::active()?;
        let mut state = injector.state();
        let (index, parent) = (state.calls.len(), ENCLOSING.get());
        let outermost = parent.map_or(index, |parent| state.calls[parent].outermost);
        let count = state.calls_by_function.entry(function).or_default();
        *count += 1;
        let (number, attempt) = (*count, Running::new(Moment::NEVER));
        let name = CallName { function, request: state.requests.remove(&address) };
        let record =
            Record { name, number, parent, outermost, attempts: 0, gave_up: None, attempt };
        state.calls.push(record);
        state.by_address.insert(address, index);
        drop(state);
        Some(Self { injector, index })
    }

    fn record<R>(&self, access: impl FnOnce(&mut Record) -> R) -> R {
        access(&mut self.injector.state().calls[self.index])
    }

    /// `due` is when the attempt is to be cancelled, and `None` if a guard has refused it.
    pub fn begin_attempt(&self, due: Option<Moment>) {
        let state = &mut *self.injector.state();
        let call = &mut state.calls[self.index];
        match due {
            Some(due) => call.attempt = Running::new(due),
            None => state.script.note_call(&call.name),
        }
    }

    fn course(&self, copy: usize) -> Course {
        let state = &mut *self.injector.state();
        let call = &mut state.calls[self.index];
        if matches!(call.attempt.copies[copy], Course::Unstarted) {
            state.script.note_call(&call.name);
            call.attempts += u32::from(copy == 0);
            state.calls[self.index].attempt.copies[copy] = state.draw(self.index).into();
        }
        state.calls[self.index].attempt.copies[copy].clone()
    }

    pub fn note_race(&self, stage: RaceStage) {
        self.record(|call| call.attempt.race = stage);
    }

    pub fn gave_up(&self, reason: StopReason) {
        self.record(|call| call.gave_up = Some(reason));
    }

    /// The fault that the latest attempt's error stands for, unless the test made that error.
    pub fn injected(&self) -> Option<Fault> {
        self.record(|call| call.attempt.injected)
    }

    pub fn enter_body(&self) -> InBody {
        InBody(ENCLOSING.replace(Some(self.index)))
    }

    /// The fault of a sync attempt, which the engine carries out.
    pub fn blocking_fault(&self) -> Option<Fault> {
        let course = self.course(0);
        self.record(|Record { attempt, .. }| {
            attempt.is_blocking = true;
            attempt.injected = match course {
                Course::Unstarted | Course::Runs => None,
                Course::Fails(fault) => Some(fault),
                Course::LosesReply | Course::WithholdsReply(_) => Some(Fault::ReplyLost),
                Course::Hangs(_) => Some(Fault::Hang),
            };
            attempt.injected
        })
    }

    /// Polls one copy of an async attempt, whose fault may take the place of its output.
    pub fn poll_copy<Body: Future>(
        &self,
        copy: usize,
        mut body: Pin<&mut Body>,
        context: &mut Context<'_>,
    ) -> Poll<Result<Body::Output, Fault>> {
        let (course, race) = (self.course(copy), self.record(|call| call.attempt.race));
        let fault = match course {
            Course::Unstarted | Course::Runs | Course::LosesReply => {
                let in_body = self.enter_body();
                let output = ready!(body.as_mut().poll(context));
                drop(in_body);
                if !matches!(course, Course::LosesReply) {
                    return Poll::Ready(Ok(output));
                }
                self.record(|it| it.attempt.copies[copy] = Course::WithholdsReply(Hang::default()));
                return self.poll_copy(copy, body, context);
            }
            Course::Hangs(hang) => return self.stall(&hang, context),
            Course::WithholdsReply(hang) if matches!(race, RaceStage::SecondIsDue(_)) => {
                return self.stall(&hang, context);
            }
            Course::WithholdsReply(_) => Fault::ReplyLost,
            Course::Fails(fault) => fault,
        };
        self.record(|call| call.attempt.injected = Some(fault));
        Poll::Ready(Err(fault))
    }

    fn stall<T>(&self, hang: &Hang, context: &Context<'_>) -> Poll<T> {
        let next_event = hang.next_event(&self.injector.state().calls, self.index);
        if hang.poll(next_event, context).is_err() {
            self.fail(&format!(
                "would hang for ever under `Fault::Hang`: nothing ended the attempt in {PATIENCE:?} \
                 of real time. Give it an `attempt_timeout` or a `total_timeout`"
            ));
        }
        Poll::Pending
    }

    /// Makes the function's own error for a fault.
    pub fn error<E>(
        &self,
        fault: Fault,
        supplied: fn(&Offer) -> Option<E>,
        converted: fn(Fault) -> Option<E>,
    ) -> E {
        let name = self.record(|call| call.name.clone());
        let offer = self.injector.state().script.offer(&name, fault);
        if let Some(error) = supplied(&offer) {
            self.record(|call| call.attempt.injected = None);
            return error;
        }
        let is_timeout =
            self.injector.state().trial.as_ref().is_some_and(|it| it.target.is_timeout);
        let shown = if is_timeout && fault == Fault::ReplyLost { Fault::Hang } else { fault };
        let made = offer.named_type().is_none().then(|| converted(shown)).flatten();
        made.unwrap_or_else(|| self.has_no_error(fault, type_name::<E>(), &offer))
    }

    fn has_no_error(&self, fault: Fault, wanted: &str, offer: &Offer) -> ! {
        let cause = match offer.named_type() {
            Some(given) => format!("`supply_errors_for` gives a `{given}`"),
            None => "it shows neither `From<io::Error>` nor `From<RetryError>`".into(),
        };
        self.fail(&format!(
            "needs a `{wanted}` for `Fault::{fault:?}`, and none can be made: {cause}. Supply one \
             with `time.supply_errors(|fault| ..)`, which takes a type that is `Send + Sync + Unpin` \
             and has no borrow or type parameter in it. `time.exempt(..)` leaves a function out of \
             a sweep"
        ))
    }

    /// Fails the test. `predicate` follows the function's name.
    pub fn fail(&self, predicate: &str) -> ! {
        self.injector.fail(&format!("`{}` {predicate}", self.record(|call| call.name.clone())))
    }
}
