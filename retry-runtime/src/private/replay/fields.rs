//! Cloning a field at the place where the body would move it out of an argument.

use core::marker::PhantomData;

use super::{Repeatable, refused};
use crate::specialize::Level;

/// `owner.field.__retry_reference()` reborrows a field that is a reference, and borrows any other.
/// Unlike `&mut owner.field`, it does not need `owner` to be `mut`.
pub trait Reference: Sized {
    #[inline]
    fn __retry_reference(self) -> Self {
        self
    }
}

impl<T: ?Sized> Reference for &T {}
impl<T: ?Sized> Reference for &mut T {}

/// A type whose methods nearly all take `self`.
pub trait Wrapper {}
impl<T> Wrapper for Option<T> {}
impl<T, E> Wrapper for Result<T, E> {}

type IfReference<T> = Level<3, IfClone<T>>;
type IfClone<T> = Level<2, IfWrapper<T>>;
type IfWrapper<T> = Level<1, Field<T>>;
pub struct Field<T: ?Sized>(PhantomData<fn(&T)>);

/// Used as `field(&owner.name).moved(owner.name.__retry_reference())`.
#[inline]
pub fn field<T: ?Sized>(_: &T) -> IfReference<T> {
    Level(Level(Level(Field(PhantomData))))
}

impl<T: Reference> IfReference<T> {
    #[inline]
    pub fn moved<Reborrowed>(&self, field: Reborrowed) -> Reborrowed {
        field
    }
}

impl<T: Clone> IfClone<T> {
    #[inline]
    pub fn moved(&self, field: &T) -> T {
        field.clone()
    }
}

impl<T: Wrapper + Clone> IfClone<T> {
    #[inline]
    pub fn receiver(&self, field: &T) -> T {
        field.clone()
    }
}

impl<T: Wrapper> IfWrapper<T> {
    pub fn receiver<Same: Repeatable<Unknown>, Unknown>(&self, _: &Same) -> Same {
        refused()
    }
}

impl<T: ?Sized> Field<T> {
    pub fn moved<Same: Repeatable<Unknown>, Unknown>(&self, _: &Same) -> Same {
        refused()
    }

    #[inline]
    pub fn receiver<Borrowed>(&self, field: Borrowed) -> Borrowed {
        field
    }
}

type IfFieldIsCopy<T, Field> = Level<2, IfOwnerIsClone<T, Field>>;
type IfOwnerIsClone<T, Field> = Level<1, Owner<T, Field>>;
pub struct Owner<T, Field: ?Sized>(PhantomData<fn(&T, &Field)>);

/// Used as `owner(&owner, &owner.name).matched(&owner).name`, for a pattern that may only copy
/// parts of the field. Whichever level answers, that is still a place, and binds the same types.
#[inline]
pub fn owner<T, Field: ?Sized>(_: &T, _: &Field) -> IfFieldIsCopy<T, Field> {
    Level(Level(Owner(PhantomData)))
}

impl<T, Field: Copy> IfFieldIsCopy<T, Field> {
    #[inline]
    pub fn matched<'a>(&self, owner: &'a T) -> &'a T {
        owner
    }
}

impl<T: Clone, Field: ?Sized> IfOwnerIsClone<T, Field> {
    #[inline]
    pub fn matched(&self, owner: &T) -> T {
        owner.clone()
    }
}

impl<T, Field: ?Sized> Owner<T, Field> {
    #[inline]
    pub fn matched<'a>(&self, owner: &'a T) -> &'a T {
        owner
    }
}
