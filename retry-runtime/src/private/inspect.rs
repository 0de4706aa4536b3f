//! From an error of any type to its [`Chain`].

use core::error::Error;
use core::marker::PhantomData;
use core::ops::Deref;

use crate::classify::{Chain, Link};
use crate::rung::Rung;
use crate::{Classify, Verdict};

// What the macro can tell from the error type as it is written. Since method lookup ignores
// lifetimes, a rung that needs `'static` is offered only where that is safe.

/// Known to be `'static`, and possibly standing for a type with a verdict: a bounded type
/// parameter, or a field of a derived error.
pub enum Static {}
/// Any ordinary type. If it points to a `dyn Error`, that is `'static`.
pub enum Plain {}
/// A type parameter that may borrow, or a `dyn Error + 'a`.
pub enum Borrowed {}

pub trait NotBorrowed {}
impl NotBorrowed for Static {}
impl NotBorrowed for Plain {}

// How much of the error a chain shows, which decides the filters that can be trusted with it.

pub enum Whole {}
/// Only what `source()` gives, which may skip a wrapped error.
pub enum SourcesOnly {}
pub enum Opaque {}

pub struct Inspected<'a, Sight>(pub Chain<'a>, PhantomData<Sight>);

impl<'a, Sight> Inspected<'a, Sight> {
    #[inline]
    fn new(chain: Chain<'a>) -> Self {
        Self(chain, PhantomData)
    }

    #[inline]
    pub fn verdict(&self) -> Verdict {
        self.0.verdict()
    }
}

/// `dyn Error`, with any auto traits.
pub trait DynError {
    fn as_link(&self) -> Link<'_>;
}

macro_rules! dyn_error {
    ($($erased:ty),*) => {$(
        impl DynError for $erased {
            fn as_link(&self) -> Link<'_> {
                self
            }
        }
    )*};
}

dyn_error!(dyn Error, dyn Error + Send, dyn Error + Send + Sync);

pub struct AnyType<'a, E, Written> {
    error: &'a E,
    written: PhantomData<Written>,
}
type AnyError<'a, E, W> = Rung<1, AnyType<'a, E, W>>;
type Pointer<'a, E, W> = Rung<2, AnyError<'a, E, W>>;
type Classified<'a, E, W> = Rung<3, Pointer<'a, E, W>>;
type ClassifiedError<'a, E, W> = Rung<4, Classified<'a, E, W>>;

#[inline]
pub fn inspect<Written, E>(error: &E) -> ClassifiedError<'_, E, Written> {
    Rung(Rung(Rung(Rung(AnyType { error, written: PhantomData }))))
}

impl<'a, E: Classify + Error, W: MayBorrow> ClassifiedError<'a, E, W> {
    #[inline]
    pub fn chain(&self) -> Inspected<'a, Whole> {
        let cause = self.error.wrapped().or_else(|| self.error.source());
        Inspected::new(Chain::headed_by(self.error, cause))
    }
}

pub trait MayBorrow {}
impl MayBorrow for Plain {}
impl MayBorrow for Borrowed {}

impl<'a, E: Classify + Error + 'static> ClassifiedError<'a, E, Static> {
    pub fn chain(&self) -> Inspected<'a, Whole> {
        Inspected::new(Chain::headed_by(self.error, Some(self.error)))
    }
}

impl<'a, E: Classify, W> Classified<'a, E, W> {
    #[inline]
    pub fn chain(&self) -> Inspected<'a, Whole> {
        Inspected::new(Chain::headed_by(self.error, self.error.wrapped()))
    }
}

impl<'a, E: Deref<Target: DynError>, W: NotBorrowed> Pointer<'a, E, W> {
    pub fn chain(&self) -> Inspected<'a, Whole> {
        Inspected::new(Chain::starting_at(Some(E::deref(self.error).as_link())))
    }
}

impl<'a, E: Error + 'static> AnyError<'a, E, Static> {
    pub fn chain(&self) -> Inspected<'a, Whole> {
        Inspected::new(Chain::starting_at(Some(self.error)))
    }
}

impl<'a, E: Error> AnyError<'a, E, Plain> {
    #[inline]
    pub fn chain(&self) -> Inspected<'a, SourcesOnly> {
        Inspected::new(Chain::starting_at(self.error.source()))
    }
}

impl<'a, E: Error> AnyError<'a, E, Borrowed> {
    pub fn chain(&self) -> Inspected<'a, Opaque> {
        Inspected::new(Chain::starting_at(self.error.source()))
    }
}

impl<'a, E, W> AnyType<'a, E, W> {
    #[inline]
    pub fn chain(&self) -> Inspected<'a, Opaque> {
        Inspected::new(Chain::starting_at(None))
    }
}
