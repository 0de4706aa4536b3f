//! The type of a `retrying!` whose code does not state one.
//!
//! It takes the type that the code around it expects, if there is one. Where that still leaves the
//! error type open, rustc would say only "type annotations needed". An unknown type fits the first
//! rung that it meets, so here it becomes [`Unstated`], which converts from any error and fails one
//! bound. After any mistake the macro's own type is left open, so that no second error follows.

use core::fmt;
use core::marker::PhantomData;

use super::outcome::Returns;
use super::scopes::never;
use crate::classify::{Classify, Registered, Verdict};
use crate::drive::Call;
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

/// While `Self` is unknown this decides nothing, and once it is known, it gives the code its type.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` is expected here, and `retrying!` gives its code's `Result` or `Option`",
    label = "this is the last attempt's outcome, which may be a failure",
    note = "add `?` after the macro, or handle the failure"
)]
pub trait Expects<Outcome> {}
#[diagnostic::do_not_recommend]
impl<T, E> Expects<Self> for Result<T, E> {}
#[diagnostic::do_not_recommend]
impl<T> Expects<Self> for Option<T> {}

/// The type that is expected of the macro, and the type of its code.
pub struct Types<Expected, Outcome>(PhantomData<fn() -> (Expected, Outcome)>);

type Ladder<Expected, Outcome> = Rung<2, Rung<1, Types<Expected, Outcome>>>;

impl<O, P, Hold, R, S, Run> Call<Returns<O, P, Hold>, R, S, Run> {
    #[inline]
    pub fn types<Expected>(&self) -> Ladder<Expected, O> {
        Rung(Rung(Types(PhantomData)))
    }
}

#[diagnostic::on_unimplemented(
    message = "`retrying!` cannot tell which error type this code gives",
    label = "`?` converts to any error, and `Ok(..)` names none",
    note = "state it with a closure: `retrying!(.., || -> anyhow::Result<_> {{ .. }})`",
    note = "or in async code: `retrying!(.., async || -> anyhow::Result<_> {{ .. }}).await`"
)]
pub trait Stated {
    type Inner;

    fn into_inner(self) -> Self::Inner;
}

pub struct Confirmed<T>(T);

#[diagnostic::do_not_recommend]
impl<T> Stated for Confirmed<T> {
    type Inner = T;

    #[inline]
    fn into_inner(self) -> T {
        self.0
    }
}

impl<Expected, T> Ladder<Expected, Result<T, Unstated>> {
    pub fn confirm(&self, _: Result<T, Unstated>) -> Unstated {
        Unstated
    }

    pub fn pass<Subject>(&self, _: Subject) -> Unstated {
        Unstated
    }
}

impl<T, E> Rung<1, Types<Result<T, E>, Result<T, E>>> {
    #[inline]
    pub fn confirm(&self, outcome: Result<T, E>) -> Confirmed<Result<T, E>> {
        Confirmed(outcome)
    }
}

impl<T> Rung<1, Types<Option<T>, Option<T>>> {
    #[inline]
    pub fn confirm(&self, outcome: Option<T>) -> Confirmed<Option<T>> {
        Confirmed(outcome)
    }
}

impl<Expected, O> Types<Expected, O> {
    /// Chosen only where `Expects` or `Outcome` has failed.
    pub fn confirm(&self, _: O) -> Confirmed<Expected> {
        never()
    }

    /// Takes what a hook is to be given.
    #[inline]
    pub fn pass<Subject>(&self, subject: Subject) -> Confirmed<Subject> {
        Confirmed(subject)
    }

    /// The operand of a never-taken `break` out of the macro.
    pub fn expected(&self) -> Expected
    where
        Expected: Expects<O>,
    {
        never()
    }

    /// The operand of a never-taken `return` from the code, which gives its coercions an aim.
    pub fn outcome(&self) -> O {
        never()
    }
}

pub struct Inferred<E>(PhantomData<E>);

/// Used as `inferred(&error).settle_type()`, before a filter can choose by a type that is unknown.
#[inline]
pub fn inferred<E>(_: &E) -> Rung<1, Inferred<E>> {
    Rung(Inferred(PhantomData))
}

impl Rung<1, Inferred<Unstated>> {
    pub fn settle_type(&self) {}
}

impl<E> Inferred<E> {
    #[inline]
    pub fn settle_type(&self) {}
}
