//! Giving each attempt an argument as the caller passed it.

use core::pin::Pin;

#[diagnostic::on_unimplemented(
    message = "each attempt needs its own copy of this argument, and `{Self}` is not `Clone`",
    label = "the body consumes this, or it is declared `mut`",
    note = "borrow it: take a reference, or use it only by reference in the body",
    note = "or, if it is `mut` and its changes should carry into the next attempt, name it in `keep = ..`",
    note = "or make the type `Clone`"
)]
pub trait Replay {
    fn replay(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Replay for T {
    #[inline]
    fn replay(&self) -> Self {
        self.clone()
    }
}

/// A unique reference, which is lent to the attempt where another argument would be cloned.
pub trait Reborrow<'a> {
    type Short;
    fn reborrow(&'a mut self) -> Self::Short;
}

impl<'a, T: ?Sized + 'a> Reborrow<'a> for &mut T {
    type Short = &'a mut T;

    fn reborrow(&'a mut self) -> &'a mut T {
        self
    }
}

impl<'a, T: ?Sized + 'a> Reborrow<'a> for Pin<&mut T> {
    type Short = Pin<&'a mut T>;

    fn reborrow(&'a mut self) -> Pin<&'a mut T> {
        self.as_mut()
    }
}

impl<'a, T: Reborrow<'a>> Reborrow<'a> for Option<T> {
    type Short = Option<T::Short>;

    fn reborrow(&'a mut self) -> Self::Short {
        self.as_mut().map(T::reborrow)
    }
}

pub type ByReborrow<T> = crate::rung::Rung<1, Argument<T>>;
pub struct Argument<T>(core::marker::PhantomData<fn(&T)>);

/// Used as `replayer(&argument).again(&mut argument)`.
#[inline]
pub fn replayer<T>(_: &T) -> ByReborrow<T> {
    crate::rung::Rung(Argument(core::marker::PhantomData))
}

impl<'a, T: Reborrow<'a>> ByReborrow<T> {
    #[inline]
    pub fn again(&self, argument: &'a mut T) -> T::Short {
        argument.reborrow()
    }
}

impl<T> Argument<T> {
    #[inline]
    pub fn again<Same: Replay>(&self, argument: &mut Same) -> Same {
        Same::replay(argument)
    }
}
