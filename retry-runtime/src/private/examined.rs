//! An error with its verdict, for the filters to judge.

use core::marker::PhantomData;

use super::sight::Inspected;
use crate::classify::{Hint, NotApplied, Verdict};
use crate::drive::{Call, Fallible, Records, Settings};
use crate::engine::{Judgement, Match};
use crate::error::RetryError;
use crate::rung::Rung;

/// The chain of causes is walked for the verdict once, here. The last two parameters say whether
/// the call has `classify` and `attempt_timeout`, with which more filters can be trusted.
pub struct Examined<'a, E, Sight, Classifies = (), TimesOut = ()> {
    pub(super) error: &'a E,
    pub chain: Inspected<'a, Sight>,
    pub(super) verdict: Verdict,
    /// What the error was made from, if the body did not give it.
    pub(super) own: Option<RetryError>,
    options: PhantomData<(Classifies, TimesOut)>,
}

pub enum Classified {}
pub enum TimingOut {}

impl<F: Fallible, R: Records, S: Settings, Run> Call<F, R, S, Run> {
    /// The call's own timeout is transient, whatever the error type makes of it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn examine<'a, E, Sight>(
        &mut self,
        error: &'a E,
        chain: Inspected<'a, Sight>,
    ) -> Examined<'a, E, Sight> {
        let (own, verdict) = R::after_failure(
            #[inline(always)]
            || {
                let own = S::CAN_TIME_OUT.then(|| self.engine().history().own_error()).flatten();
                (own, if own.is_some() { Verdict::transient() } else { chain.verdict() })
            },
        );
        Examined { error, chain, verdict, own, options: PhantomData }
    }

    /// The judgement of `on = _`.
    #[inline]
    pub fn unexamined(&self) -> Judgement {
        Judgement::any(Verdict::unknown())
    }

    /// Used as `hedged_on::<T>().is_safe(())`, for each type in `on`.
    #[inline]
    pub fn hedged_on<T>(&self) -> Rung<1, Hedged<T>> {
        Rung(Hedged(PhantomData))
    }
}

impl<'a, E, S, C, X> Examined<'a, E, S, C, X> {
    fn with<NewC, NewX>(self, verdict: Verdict) -> Examined<'a, E, S, NewC, NewX> {
        let Self { error, chain, own, .. } = self;
        Examined { error, chain, verdict, own, options: PhantomData }
    }

    /// Takes the answer of `classify`, which falls to the built-in ones where it is unknown.
    pub fn classified(self, first: Verdict) -> Examined<'a, E, S, Classified, X> {
        let verdict = if self.own.is_some() { self.verdict } else { first.or(self.verdict) };
        self.with(verdict)
    }

    pub fn timing_out(self) -> Examined<'a, E, S, C, TimingOut> {
        let verdict = self.verdict;
        self.with(verdict)
    }

    #[inline]
    pub fn unless_permanent(&self) -> Judgement {
        Judgement::unless_permanent(self.verdict)
    }

    #[inline]
    pub fn any(&self) -> Judgement {
        Judgement::any(self.verdict)
    }

    /// Under `on = _`, where only `except` or `reset_after` has caused the error to be looked at.
    pub fn any_without_hint(&self) -> Judgement {
        let mut verdict = self.verdict;
        verdict.hint = Hint::None;
        Judgement::any(verdict)
    }

    #[inline]
    pub fn on(&self, parts: &[Match]) -> Judgement {
        Judgement::on(self.verdict, parts)
    }
}

pub struct Hedged<T>(PhantomData<T>);

#[diagnostic::on_unimplemented(
    message = "`hedge` sends a second copy while the first may be taking effect, which `NotApplied` forbids",
    label = "this says that the operation must not be repeated",
    note = "remove `hedge`, or make the operation idempotent and use `on = TransientError`"
)]
pub trait MayBeHedged {}

impl Rung<1, Hedged<NotApplied>> {
    pub fn is_safe(&self, _: impl MayBeHedged) {}
}

impl<T> Hedged<T> {
    #[inline]
    pub fn is_safe(&self, (): ()) {}
}
