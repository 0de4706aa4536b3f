//! Finding out that an error type which is named by a module's path, such as `fmt::Error`, is `'static`.
//!
//! Such a type can be looked up among the `register!` rules at run time. Any other needs the compiler
//! to pick its rule, which it cannot do if there are two.

use core::marker::PhantomData;

use super::inspect::{Owned, Plain};
use crate::rung::Rung;

/// `Signature` is `fn(&()) -> TheError`, in which an elided lifetime would be the argument's.
pub struct Named<Signature>(PhantomData<Signature>);

#[inline]
pub fn named<Signature>() -> Rung<1, Named<Signature>> {
    Rung(Named(PhantomData))
}

impl<E> Rung<1, Named<fn(&()) -> E>> {
    #[inline]
    pub fn lifetime(&self) -> PhantomData<Owned> {
        PhantomData
    }
}

impl<Signature> Named<Signature> {
    #[inline]
    pub fn lifetime(&self) -> PhantomData<Plain> {
        PhantomData
    }
}
