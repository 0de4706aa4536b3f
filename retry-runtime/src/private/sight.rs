//! An error as the filters see it, and how much of it its type lets them see.

use core::marker::PhantomData;

use crate::classify::{Chain, Verdict};
use crate::engine::{Call, Judgement, Match};
use crate::error::RetryError;

pub enum Whole {}
/// Only what `source()` gives, which may skip a wrapped error.
pub enum SourcesOnly {}
/// Something, but too little for a filter.
pub enum Opaque {}
/// Nothing that its type promises.
pub enum Blank {}

/// `Classifies` and `TimesOut` are [`Yes`] in a call that has `classify` and `attempt_timeout`. More
/// filters are then sure to match what they name.
pub struct Inspected<'a, Sight, Classifies = (), TimesOut = ()> {
    pub chain: Chain<'a>,
    /// What `classify` said, which is asked before the chain.
    classified: Option<&'a Verdict>,
    /// What the error was made from, if the body did not give it.
    pub(super) own: Option<&'static RetryError>,
    marks: PhantomData<(Sight, Classifies, TimesOut)>,
}

pub enum Yes {}

impl<'a, Sight> Inspected<'a, Sight> {
    #[inline]
    pub(super) fn new(chain: Chain<'a>) -> Self {
        Self { chain, classified: None, own: None, marks: PhantomData }
    }
}

impl<'a, S, C, T> Inspected<'a, S, C, T> {
    pub fn classified(self, verdict: &'a Verdict) -> Inspected<'a, S, Yes, T> {
        Inspected {
            chain: self.chain,
            classified: Some(verdict),
            own: self.own,
            marks: PhantomData,
        }
    }

    pub fn timing_out(self, call: &Call<'_>) -> Inspected<'a, S, C, Yes> {
        let Self { chain, classified, .. } = self;
        Inspected { chain, classified, own: call.own_error_kind(), marks: PhantomData }
    }

    /// The call's own timeout is transient, whatever the error type or `classify` makes of it.
    pub fn verdict(&self) -> Verdict {
        match (self.own, self.classified) {
            (Some(_), _) => Verdict::transient(),
            (None, Some(first)) => first.or(self.chain.verdict()),
            (None, None) => self.chain.verdict(),
        }
    }
}

// These three are not inlined, so that all the functions of a crate share them.

#[inline(never)]
pub fn unless_permanent<S, C, T>(error: &Inspected<'_, S, C, T>) -> Judgement {
    Judgement::unless_permanent(error.verdict())
}

#[inline(never)]
pub fn on_any<S, C, T>(error: &Inspected<'_, S, C, T>) -> Judgement {
    Judgement::any(error.verdict())
}

#[inline(never)]
pub fn on<S, C, T>(error: &Inspected<'_, S, C, T>, parts: &[Match]) -> Judgement {
    Judgement::on(error.verdict(), parts)
}

/// For the derive's check that some field can give a verdict. These are never run.
impl<'a, Sight> Inspected<'a, Sight> {
    pub fn beside<Other>(self, _: Inspected<'_, Other>) -> Inspected<'a, Sight::Best>
    where
        Sight: Beside<Other>,
    {
        Inspected::new(self.chain)
    }

    pub fn must_give_verdict(self)
    where
        Sight: GivesVerdict,
    {
    }
}

#[diagnostic::on_unimplemented(
    message = "this derive can give no verdict: the type has no mark, and holds no other error",
    label = "every error of this type would be unknown",
    note = "mark a variant or the type with `#[classify(transient)]`, `#[classify(not_applied)]` or `#[classify(permanent)]`",
    note = "for a field that holds an HTTP status write `#[classify(status = field)]`, and to decide in code, `#[classify(with = function)]`"
)]
pub trait GivesVerdict {}

pub trait Beside<Other> {
    type Best;
}

impl<Other> Beside<Other> for Blank {
    type Best = Other;
}

macro_rules! shows_something {
    ($($sight:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl GivesVerdict for $sight {}

        impl<Other> Beside<Other> for $sight {
            type Best = Self;
        }
    )*};
}

shows_something!(Whole, SourcesOnly, Opaque);
