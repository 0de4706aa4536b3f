//! Giving each attempt an argument as the caller passed it.
//!
//! Method lookup chooses how, as in autoref specialisation: it tries to reborrow the argument, then
//! to clone it, then to lend it, and last finds a method that refuses it.
//!
//! That method has a bound that nothing meets, whose trait gives rustc its message. The trait's
//! `Unknown` parameter cannot be inferred, which stops rustc from suggesting the bound as a fix.

pub mod fields;
mod streams;

use core::marker::PhantomData;
use core::ops::Deref;
use core::pin::Pin;

pub use self::streams::Target;
use crate::specialize::Level;

#[diagnostic::on_unimplemented(
    message = "each attempt needs its own copy of this, and `{Self}` is not `Clone`",
    label = "the body uses this up",
    note = "make it in the body (a request, say, from a client and a URL), or take a closure that makes one",
    note = "or, if the type is yours or generic, derive `Clone` or add `+ Clone` to its bounds",
    note = "or take it by `&`, if a reference will do or it has a `try_clone()`",
    note = "or, in place of the attribute, put `retrying!(..)` around the part that can be repeated"
)]
pub trait Repeatable<Unknown> {}

#[diagnostic::on_unimplemented(
    message = "each attempt needs its own copy of this `mut` argument, and `{Self}` is not `Clone`",
    label = "a failed attempt may have changed this",
    note = "to start each attempt afresh, derive `Clone` for the type, or add `+ Clone` to its bounds",
    note = "or, if the next attempt should go on from where the last one stopped, name it in `keep = ..`",
    note = "or, in place of the attribute, put `retrying!(..)` around the part that can be repeated"
)]
pub trait Restorable<Unknown> {}

/// A `&mut` reference, which is lent to the attempt where another argument would be cloned.
pub trait Reborrow<'a> {
    type Short;
    type Target: ?Sized;
    fn reborrow(&'a mut self) -> Self::Short;
}

impl<'a, T: ?Sized + 'a> Reborrow<'a> for &mut T {
    type Short = &'a mut T;
    type Target = T;

    fn reborrow(&'a mut self) -> &'a mut T {
        self
    }
}

impl<'a, T: ?Sized + 'a> Reborrow<'a> for Pin<&mut T> {
    type Short = Pin<&'a mut T>;
    type Target = T;

    fn reborrow(&'a mut self) -> Pin<&'a mut T> {
        self.as_mut()
    }
}

impl<'a, T: Reborrow<'a>> Reborrow<'a> for Option<T> {
    type Short = Option<T::Short>;
    type Target = T::Target;

    fn reborrow(&'a mut self) -> Self::Short {
        self.as_mut().map(T::reborrow)
    }
}

type ByReborrow<T, Outer, const KEEP: bool> = Level<2, ByClone<T, Outer, KEEP>>;
type ByClone<T, Outer, const KEEP: bool> = Level<1, Argument<T, Outer, KEEP>>;

/// An argument of type `T`. To lend a generic one, generated code implements a local trait for
/// this. `Outer` holds the other type parameters that its bounds name, and `KEEP` says whether a
/// refusal should suggest `keep`.
pub struct Argument<T, Outer, const KEEP: bool>(Refused<T, KEEP>, PhantomData<fn(Outer)>);
pub struct Refused<T, const KEEP: bool>(PhantomData<fn(&T)>);

impl<T, Outer, const KEEP: bool> Argument<T, Outer, KEEP> {
    /// Used as `Argument::of(&argument).again(&mut argument)`.
    #[inline]
    pub fn of(_: &T) -> ByReborrow<T, Outer, KEEP> {
        Self::levels()
    }

    #[inline]
    pub fn levels() -> ByReborrow<T, Outer, KEEP> {
        Level(Level(Self(Refused(PhantomData), PhantomData)))
    }
}

// With `Copy`, generated code can offer two loans in order: lookup tries `self` before `&self`.
impl<T, Outer, const KEEP: bool> Copy for Argument<T, Outer, KEEP> {}
impl<T, Outer, const KEEP: bool> Clone for Argument<T, Outer, KEEP> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const KEEP: bool> Copy for Refused<T, KEEP> {}
impl<T, const KEEP: bool> Clone for Refused<T, KEEP> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, Outer, const KEEP: bool> Deref for Argument<T, Outer, KEEP> {
    type Target = Refused<T, KEEP>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'a, T: Reborrow<'a>, Outer, const KEEP: bool> ByReborrow<T, Outer, KEEP> {
    #[inline]
    pub fn again(&self, argument: &'a mut T) -> T::Short {
        argument.reborrow()
    }

    #[inline]
    pub fn again_or_lend(&self, argument: &'a mut T) -> T::Short {
        argument.reborrow()
    }

    pub fn target(&self) -> streams::IfCollection<T::Target> {
        Target::levels()
    }
}

impl<T: Clone, Outer, const KEEP: bool> ByClone<T, Outer, KEEP> {
    #[inline]
    pub fn again(&self, argument: &mut T) -> T {
        argument.clone()
    }

    /// The type stays opaque, so that the body's own `into()` infers what it did before.
    #[inline]
    pub fn converted<Given: Into<T>>(
        &self,
        argument: Given,
    ) -> impl Into<T> + Clone + use<Given, T, Outer, KEEP> {
        argument.into()
    }

    #[inline]
    pub fn again_shared(&self, argument: &T) -> T {
        argument.clone()
    }

    #[inline]
    pub fn again_or_lend(&self, argument: &mut T) -> T {
        argument.clone()
    }

    #[inline]
    pub fn again_or_lend_uniquely(&self, argument: &mut T) -> T {
        argument.clone()
    }
}

impl<T, const KEEP: bool> Refused<T, KEEP> {
    #[inline]
    pub fn again_or_lend(self, argument: &mut T) -> &T {
        argument
    }

    #[inline]
    pub fn again_or_lend_uniquely(self, argument: &mut T) -> &mut T {
        argument
    }

    /// Converting would not help, so it is left to be refused under its own name.
    pub fn converted<Given>(self, argument: Given) -> Given {
        argument
    }

    /// It is not a `&mut`, so there is nothing behind it to check.
    pub fn target(self) -> streams::IfCollection<()> {
        Target::levels()
    }
}

// `Same` is `T`. With the bound on `T` itself, rustc would report only a missing method.
impl<T> Refused<T, false> {
    pub fn again<Same: Repeatable<Unknown>, Unknown>(self, _: &mut Same) -> Same {
        refused()
    }

    pub fn again_shared<Same: Repeatable<Unknown>, Unknown>(self, _: &Same) -> Same {
        refused()
    }
}

impl<T> Refused<T, true> {
    pub fn again<Same: Restorable<Unknown>, Unknown>(self, _: &mut Same) -> Same {
        refused()
    }
}

fn refused() -> ! {
    unreachable!("no type meets the caller's bound")
}
