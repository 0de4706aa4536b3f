//! The type of a `retrying!` whose code does not state one.
//!
//! It takes the type that the code around it expects, if there is one. After a mistake the macro's
//! own type is left open, so that no second error follows.

use core::marker::PhantomData;

use super::outcome::Returns;
use super::scopes::never;
use crate::specialize::Level;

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

impl<O, P> Returns<O, P> {
    #[inline]
    pub fn types<Expected>(self) -> Level<1, Types<Expected, O>> {
        Level(Types(PhantomData))
    }

    #[inline]
    pub fn aim(self) -> Aim<O> {
        Aim(PhantomData)
    }
}

/// Gives the code's `?` and coercions a type to aim at. It is not `Copy`, so that a future captures it
/// by value, which takes no room.
pub struct Aim<O>(PhantomData<fn() -> O>);

impl<O> Aim<O> {
    /// The operand of a never-taken `return` from the code.
    pub fn outcome(self) -> O {
        never()
    }
}

impl<T, E> Level<1, Types<Result<T, E>, Result<T, E>>> {
    #[inline]
    pub fn confirm(&self, outcome: Result<T, E>) -> Result<T, E> {
        outcome
    }
}

impl<T> Level<1, Types<Option<T>, Option<T>>> {
    #[inline]
    pub fn confirm(&self, outcome: Option<T>) -> Option<T> {
        outcome
    }
}

impl<Expected, O> Types<Expected, O> {
    /// Chosen only where `Expects` or `Outcome` has failed.
    pub fn confirm(&self, _: O) -> Expected {
        never()
    }

    /// The operand of a never-taken `break` out of the macro.
    pub fn expected(&self) -> Expected
    where
        Expected: Expects<O>,
    {
        never()
    }
}
