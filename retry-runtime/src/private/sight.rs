//! How much of an error its chain shows, which decides what can be trusted with it.

use core::marker::PhantomData;

use crate::classify::{Chain, Verdict};

pub enum Whole {}
/// Only what `source()` gives, which may skip a wrapped error.
pub enum SourcesOnly {}
/// Something, but too little for a filter.
pub enum Opaque {}
/// Nothing that its type promises.
pub enum Blank {}

pub struct Inspected<'a, Sight>(pub Chain<'a>, PhantomData<Sight>);

impl<'a, Sight> Inspected<'a, Sight> {
    #[inline]
    pub(super) fn new(chain: Chain<'a>) -> Self {
        Self(chain, PhantomData)
    }

    #[inline]
    pub fn verdict(&self) -> Verdict {
        self.0.verdict()
    }
}

/// For the derive's check that some field can give a verdict. These are never run.
impl<'a, Sight> Inspected<'a, Sight> {
    pub fn beside<Other>(self, _: Inspected<'_, Other>) -> Inspected<'a, Sight::Best>
    where
        Sight: Beside<Other>,
    {
        Inspected::new(self.0)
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
