//! Whether an error type is `'static`, and so can be downcast. Method lookup ignores lifetimes, so
//! the macros say what they can tell from the way that the type is written.

use core::any::Any;
use core::error::Error;
use core::marker::PhantomData;

use super::inspected::{Opaque, SourcesOnly, Whole};
use crate::classify::Link;
use crate::specialize::Level;

/// Known to be `'static`: a bounded type parameter, or a field of a derived error.
pub struct Static;
/// An ordinary type that is known to be `'static`.
pub struct Owned;
/// Any other ordinary type. If it points to a `dyn Error`, that is `'static`.
pub struct Plain;
/// A type parameter that may borrow, or a `dyn Error + 'a`.
pub struct Borrowed;

pub trait NotBorrowed {}
impl NotBorrowed for Static {}
impl NotBorrowed for Owned {}
impl NotBorrowed for Plain {}

/// What can be done with an `E` that is written in this way.
pub trait Lifetime<E> {
    /// How much a filter sees of an `Error` that does not classify itself.
    type Visibility;

    fn as_link(_: &E) -> Option<Link<'_>>
    where
        E: Error,
    {
        None
    }

    fn as_any(_: &E) -> Option<&dyn Any> {
        None
    }
}

impl<E: 'static> Lifetime<E> for Static {
    type Visibility = Whole;

    fn as_link(error: &E) -> Option<Link<'_>>
    where
        E: Error,
    {
        Some(error)
    }

    fn as_any(error: &E) -> Option<&dyn Any> {
        Some(error)
    }
}

impl<E: 'static> Lifetime<E> for Owned {
    type Visibility = SourcesOnly;

    fn as_link(error: &E) -> Option<Link<'_>>
    where
        E: Error,
    {
        Some(error)
    }
}

impl<E> Lifetime<E> for Plain {
    type Visibility = SourcesOnly;
}

impl<E> Lifetime<E> for Borrowed {
    type Visibility = Opaque;
}

/// For an error that is named by a module's path, such as `fmt::Error`. If it is `Owned`, its
/// `register!` rules are looked up at run time. Otherwise the compiler must pick one, and cannot if
/// there are two.
///
/// `Signature` is `fn(&()) -> TheError`, in which an elided lifetime would be the argument's.
pub struct Named<Signature>(PhantomData<Signature>);

#[inline]
pub fn named<Signature>() -> Level<1, Named<Signature>> {
    Level(Named(PhantomData))
}

impl<E> Level<1, Named<fn(&()) -> E>> {
    #[inline]
    pub fn lifetime(&self) -> Owned {
        Owned
    }
}

impl<Signature> Named<Signature> {
    #[inline]
    pub fn lifetime(&self) -> Plain {
        Plain
    }
}
