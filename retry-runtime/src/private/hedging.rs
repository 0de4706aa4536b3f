//! An attempt of a generated call that gets a second copy if it is slow.

use core::marker::PhantomData;

use super::outcome::{Parts, Returns};
use crate::classify::NotApplied;
use crate::engine::{Attempt, Call, Copies, Ending, Judgement};
use crate::guards::Hedge;
use crate::specialize::Level;

/// The parts that the macros give.
struct Generated<'a, O, P, Make, Judge> {
    attempt: Option<&'a Attempt>,
    make: Make,
    judge: Judge,
    returns: PhantomData<Returns<O, P>>,
}

impl<O, P: Parts<O>, Body, Make, Judge> Copies for Generated<'_, O, P, Make, Judge>
where
    Body: Future<Output = O>,
    Make: Fn() -> Body,
    Judge: FnMut(&Call<'_>, &P::Error) -> Judgement,
{
    type Copy = Body;
    type Value = P::Value;
    type Error = P::Error;
    const FAILURE: Ending = P::FAILURE;

    fn make(&mut self) -> Body {
        (self.make)()
    }

    fn receive(&mut self, outcome: O) -> Result<P::Value, P::Error> {
        P::split(outcome)
    }

    fn is_applied(&self) -> bool {
        self.attempt.is_some_and(Attempt::is_applied)
    }

    fn judge(&mut self, call: &Call<'_>, error: &P::Error) -> Judgement {
        (self.judge)(call, error)
    }
}

impl<O, P: Parts<O>> Returns<O, P> {
    /// Like `Call::attempt_limited`. `judge` is asked about the error of one copy while the other runs.
    pub async fn hedged_attempt<Body: Future<Output = O>>(
        self,
        call: &mut Call<'_>,
        hedge: Option<&Hedge>,
        attempt: Option<&Attempt>,
        make: impl Fn() -> Body,
        judge: impl FnMut(&Call<'_>, &P::Error) -> Judgement,
    ) -> Option<O> {
        let copies = Generated::<O, P, _, _> { attempt, make, judge, returns: PhantomData };
        call.hedged_attempt(hedge, copies).await.map(P::join)
    }

    /// Used as `hedged_on::<T>().is_safe(())`, for each type in `on`.
    #[inline]
    pub fn hedged_on<T>(self) -> Level<1, Hedged<T>> {
        Level(Hedged(PhantomData))
    }
}

pub struct Hedged<T>(PhantomData<T>);

#[diagnostic::on_unimplemented(
    message = "`hedge` sends a second copy while the first may be taking effect, which `NotApplied` forbids",
    label = "this says that the operation must not be repeated",
    note = "remove `hedge`, or make the operation idempotent and use `on = TransientError`"
)]
pub trait MayBeHedged {}

impl Level<1, Hedged<NotApplied>> {
    pub fn is_safe(&self, _: impl MayBeHedged) {}
}

impl<T> Hedged<T> {
    #[inline]
    pub fn is_safe(&self, (): ()) {}
}
