//! An error with its verdict, for the filters to judge.

use core::marker::PhantomData;

use super::sight::Inspected;
use crate::classify::Verdict;
use crate::engine::{Judgement, Match};
use crate::error::RetryError;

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

impl<'a, Sight> Inspected<'a, Sight> {
    #[inline]
    pub fn examine<E>(self, error: &'a E) -> Examined<'a, E, Sight> {
        Examined { error, verdict: self.verdict(), chain: self, own: None, options: PhantomData }
    }
}

impl<'a, E, S, C, X> Examined<'a, E, S, C, X> {
    fn with<NewC, NewX>(self, verdict: Verdict) -> Examined<'a, E, S, NewC, NewX> {
        let Self { error, chain, own, .. } = self;
        Examined { error, chain, verdict, own, options: PhantomData }
    }

    /// Takes the answer of `classify`, which falls to the built-in ones where it is unknown.
    pub fn classified(self, first: Verdict) -> Examined<'a, E, S, Classified, X> {
        let verdict = first.or(self.verdict);
        self.with(verdict)
    }

    /// The call's own timeout is transient, whatever the error type or `classify` makes of it.
    pub fn timing_out(mut self, own: Option<RetryError>) -> Examined<'a, E, S, C, TimingOut> {
        let verdict = if own.is_some() { Verdict::transient() } else { self.verdict };
        self.own = own;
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

    #[inline]
    pub fn on(&self, parts: &[Match]) -> Judgement {
        Judgement::on(self.verdict, parts)
    }
}
