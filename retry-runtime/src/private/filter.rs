//! One part of `on` or `except`: a class, a type or a pattern, tested against an error.
//!
//! How to look for a `T` in an error of type `E` depends on both, so each way is a level of
//! specialization. The bound on a level's `matches` refuses a filter that could never match.

use core::borrow::Borrow;
use core::error::Error;
use core::fmt::{Debug, Display};
use core::marker::PhantomData;
#[cfg(feature = "std")]
use std::io;

use super::class_in_anyhow::{Filter, Namesake};
use super::filter_bounds::{ShowsCause, ShowsClass, ShowsWrapped};
use super::inspected::{Inspected, SourcesOnly, Yes};
use crate::classify::{NotApplied, TransientError};
use crate::engine::Match;
use crate::error::RetryError;
use crate::specialize::{Level, levels};

/// The classes answer for themselves, since an inherent function wins over those in [`Sought`].
macro_rules! classes {
    ($($class:ident: $test:expr),*) => {$(
        impl $class {
            #[doc(hidden)]
            #[inline]
            pub fn __retry_sought<Seen>(_: &Seen) -> Class {
                Class($test)
            }

            #[doc(hidden)]
            #[inline]
            pub fn __retry_class() -> Filter {
                Filter(|_| $test)
            }
        }
    )*};
}

classes!(TransientError: Match::TRANSIENT, NotApplied: Match::NOT_APPLIED);

pub struct Class(Match);

impl Class {
    #[inline]
    pub fn matches<E, V: ShowsClass<E, C, Tag>, C, X, Tag>(
        self,
        _: &Inspected<'_, E, V, C, X>,
        label: &'static str,
    ) -> Match {
        self.0.labelled(label)
    }
}

/// An error type that can hold values which are not errors.
pub trait HoldsContext {}
#[cfg(feature = "std")]
impl HoldsContext for anyhow::Error {}

/// Used as `<T>::__retry_sought(&seen).matches(&seen, label)`. As a generic argument, a type that is
/// not imported would make rustc advise adding a type parameter of that name.
pub trait Sought: Sized {
    /// The test is no closure, so that the compiler's search of the levels is the same in every
    /// function, and is done once.
    #[inline]
    fn __retry_sought<E, V, C, X>(
        seen: &Inspected<'_, E, V, C, X>,
    ) -> InNestedIo<E, (V, X), Self, Always<Self>> {
        let always: Always<Self> = |_| true;
        Test(always, PhantomData).sought(seen)
    }

    fn __retry_class() -> Level<1, Namesake<Self>> {
        Level(Namesake(PhantomData))
    }
}

impl<T> Sought for T {}

type Always<T> = fn(&T) -> bool;

/// A test of a `T`, which for a pattern is inferred from the pattern itself.
pub struct Test<T, F>(F, PhantomData<fn(&T)>);

/// Used as `pattern(|found| ..).of_errors().sought(..)`.
#[inline]
pub fn pattern<T, F: Fn(&T) -> bool>(test: F) -> Level<2, Level<1, Test<T, F>>> {
    Level(Level(Test(test, PhantomData)))
}

/// What `T` becomes when a misspelt variant leaves it unknown, since an unknown type fits the first
/// level that it meets. It asks for nothing, so that the misspelling is the only error.
pub struct Unresolved;

impl<F> Level<2, Level<1, Test<Unresolved, F>>> {
    pub fn of_errors(&self) -> Unresolved {
        Unresolved
    }
}

impl Unresolved {
    #[must_use]
    pub fn sought<Seen>(self, _: &Seen) -> Self {
        self
    }

    pub fn matches<Seen>(self, _: &Seen, label: &'static str) -> Match {
        Match::found(false, label)
    }
}

#[cfg(feature = "std")]
impl<F: Fn(&io::ErrorKind) -> bool + Copy> Level<1, Test<io::ErrorKind, F>> {
    /// A kind is looked for in the I/O errors that have one.
    pub fn of_errors(&self) -> Test<io::Error, impl Fn(&io::Error) -> bool + Copy + use<F>> {
        let test = self.0.0;
        Test(move |error: &io::Error| test(&error.kind()), PhantomData)
    }
}

impl<T, F: Copy> Test<T, F> {
    #[inline]
    pub fn of_errors(&self) -> Self {
        Self(self.0, PhantomData)
    }

    #[inline]
    pub fn sought<E, V, C, X>(self, _: &Inspected<'_, E, V, C, X>) -> InNestedIo<E, (V, X), T, F> {
        let search = Search { test: self.0, types: PhantomData };
        InNestedIo(Itself(OwnTimeout(Hidden(AsCauseOrContext(AsCause(AsContext(search)))))))
    }
}

/// The lowest level. `View` is how much of the error shows, and whether the call can time out.
pub struct Search<E, View, T, F> {
    test: F,
    types: PhantomData<fn(&E, View, &T)>,
}

levels!(
    [E, View, T, F] InNestedIo, Itself, OwnTimeout, Hidden, AsCauseOrContext, AsCause, AsContext,
    Search
);

#[cfg(feature = "std")]
impl<E: Borrow<io::Error>, View, F: Fn(&io::Error) -> bool> InNestedIo<E, View, io::Error, F> {
    pub fn matches<V, C, X>(&self, seen: &Inspected<'_, E, V, C, X>, label: &'static str) -> Match {
        Match::found((self.test)(E::borrow(seen.error)) || seen.chain().any(&self.test), label)
    }
}

impl<E: Borrow<T>, View, T, F: Fn(&T) -> bool> Itself<E, View, T, F> {
    #[inline]
    pub fn matches<V, C, X>(&self, seen: &Inspected<'_, E, V, C, X>, label: &'static str) -> Match {
        Match::found((self.test)(E::borrow(seen.error)), label)
    }
}

/// The call's own timeout is known, however the error type wraps it.
impl<E, V, F: Fn(&RetryError) -> bool> OwnTimeout<E, (V, Yes), RetryError, F> {
    pub fn matches<C>(&self, seen: &Inspected<'_, E, V, C, Yes>, label: &'static str) -> Match {
        Match::found(seen.own.is_some_and(&self.test) || seen.chain().any(&self.test), label)
    }
}

impl<E: From<T>, X, T, F> Hidden<E, (SourcesOnly, X), T, F> {
    pub fn matches<V: ShowsWrapped<E, T>, C>(
        &self,
        _: &Inspected<'_, E, V, C, X>,
        label: &'static str,
    ) -> Match {
        Match::found(false, label)
    }
}

impl<E: HoldsContext, View, T, F> AsCauseOrContext<E, View, T, F>
where
    T: Error + Send + Sync + 'static,
    F: Fn(&T) -> bool,
{
    pub fn matches<V, C, X>(&self, seen: &Inspected<'_, E, V, C, X>, label: &'static str) -> Match {
        Match::found(seen.chain().any(&self.test) || seen.chain().any_context(&self.test), label)
    }
}

impl<E, View, T: Error + 'static, F: Fn(&T) -> bool> AsCause<E, View, T, F> {
    pub fn matches<V: ShowsCause<E, T>, C, X>(
        &self,
        seen: &Inspected<'_, E, V, C, X>,
        label: &'static str,
    ) -> Match {
        Match::found(seen.chain().any(&self.test), label)
    }
}

impl<E: HoldsContext, View, T, F> AsContext<E, View, T, F>
where
    T: Display + Debug + Send + Sync + 'static,
    F: Fn(&T) -> bool,
{
    pub fn matches<V, C, X>(&self, seen: &Inspected<'_, E, V, C, X>, label: &'static str) -> Match {
        Match::found(seen.chain().any_context(&self.test), label)
    }
}

impl<E, View, T, F> Search<E, View, T, F> {
    pub fn matches<V: ShowsCause<E, T>, C, X>(
        &self,
        _: &Inspected<'_, E, V, C, X>,
        label: &'static str,
    ) -> Match {
        Match::found(false, label)
    }
}
