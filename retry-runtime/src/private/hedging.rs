//! An attempt of a generated call that gets a second copy if it is slow.

use core::marker::PhantomData;

use super::outcome::{Parts, Returns};
use crate::classify::NotApplied;
use crate::engine::{Attempt, Call, Copies, Judgement};
use crate::guards::Hedge;
use crate::specialize::Level;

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
        let (split, can_overlap, failure) = (P::split, || true, P::FAILURE);
        let copies = Copies { make, split, can_overlap, judge, attempt, failure };
        copies.race(call, hedge).await.map(P::join)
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
