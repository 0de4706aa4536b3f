//! The error for a `retrying!` whose error type cannot be inferred.
//!
//! rustc would say only "type annotations needed". An unknown type fits the first rung that it
//! meets, so here it becomes [`Unstated`], which converts from any error and fails one bound.

use core::fmt;
use core::marker::PhantomData;

use crate::classify::{Classify, Registered, Verdict};
use crate::rung::Rung;

/// It is not `Debug`, so that converting from every error that is does not clash with `From<Self>`.
pub struct Unstated;

impl<E: fmt::Debug> From<E> for Unstated {
    fn from(_: E) -> Self {
        Self
    }
}

impl fmt::Display for Unstated {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

impl Registered for Unstated {}

impl Classify for Unstated {
    fn classify(&self) -> Verdict {
        Verdict::unknown()
    }
}

#[diagnostic::on_unimplemented(
    message = "`retrying!` cannot tell which error type this code gives",
    label = "`?` converts to any error, and `Ok(..)` names none",
    note = "state it with a closure: `retrying!(.., || -> anyhow::Result<_> {{ .. }})`",
    note = "or in async code: `retrying!(.., async || -> anyhow::Result<_> {{ .. }}).await`"
)]
pub trait IsStated {
    type Outcome;
}

pub struct Inferred<O>(PhantomData<O>);

#[inline]
pub fn inferred<O>(_: &O) -> Rung<1, Inferred<O>> {
    Rung(Inferred(PhantomData))
}

impl Rung<1, Inferred<Unstated>> {
    pub fn settle_type(&self) {}
}

impl<T> Rung<1, Inferred<Result<T, Unstated>>> {
    pub fn confirm<O: IsStated>(&self, _: O) -> O::Outcome {
        unreachable!("nothing is `IsStated`")
    }
}

impl<O> Inferred<O> {
    /// Called on the error, before a filter can choose by a type that is still unknown.
    #[inline]
    pub fn settle_type(&self) {}

    /// Called on the outcome, so that the code around the macro adds no second error.
    #[inline]
    pub fn confirm(&self, outcome: O) -> O {
        outcome
    }
}
