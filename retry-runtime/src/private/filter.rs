//! One part of `on` or `except`: a class, a type or a pattern, tested against an error.
//!
//! How to look for a `T` in an error of type `E` depends on both, so each way is a rung of a ladder.
//! The bound on a rung's `matches` refuses a filter that could never match.

use core::borrow::Borrow;
use core::error::Error;
use core::fmt::{Debug, Display};
use core::marker::PhantomData;
#[cfg(feature = "std")]
use std::io;

use super::filter_bounds::{ShowsCause, ShowsClass, ShowsWrapped};
use super::sight::{Inspected, SourcesOnly, Yes};
use crate::classify::{NotApplied, TransientError};
use crate::engine::Match;
use crate::error::RetryError;
use crate::rung::{Rung, ladder};

/// A name in `on` that stands for a class of verdicts, and not for a type of error.
pub trait ClassFilter {
    const MATCH: Match;
}

impl ClassFilter for TransientError {
    const MATCH: Match = Match::TRANSIENT;
}

impl ClassFilter for NotApplied {
    const MATCH: Match = Match::NOT_APPLIED;
}

/// An error type that can hold values which are not errors.
pub trait HoldsContext {}
#[cfg(feature = "std")]
impl HoldsContext for anyhow::Error {}

/// Used as `<T as Sought>::in_error(..)`. As a generic argument, a type that is not imported would
/// make rustc advise adding a type parameter of that name.
pub trait Sought: Sized {
    /// The test is no closure, so that the compiler's search of the ladder is the same in every
    /// function, and is done once.
    #[inline]
    fn in_error<'a, E, S, C, X>(
        error: &'a E,
        seen: &Inspected<'_, S, C, X>,
    ) -> ByClass<'a, E, (S, X), Self, Always<Self>> {
        let always: Always<Self> = |_| true;
        Test(always, PhantomData).in_error(error, seen)
    }
}

impl<T> Sought for T {}

type Always<T> = fn(&T) -> bool;

/// A test of a `T`, which for a pattern is inferred from the pattern itself.
pub struct Test<T, F>(F, PhantomData<fn(&T)>);

/// Used as `pattern(|found| ..).of_errors().in_error(..)`.
#[inline]
pub fn pattern<T, F: Fn(&T) -> bool>(test: F) -> Rung<2, Rung<1, Test<T, F>>> {
    Rung(Rung(Test(test, PhantomData)))
}

/// What `T` becomes when a misspelt variant leaves it unknown, since an unknown type fits the first
/// rung that it meets. It asks for nothing, so that the misspelling is the only error.
pub struct Unresolved;

impl<F> Rung<2, Rung<1, Test<Unresolved, F>>> {
    pub fn of_errors(&self) -> Unresolved {
        Unresolved
    }
}

impl Unresolved {
    #[must_use]
    pub fn in_error<E, Seen>(self, _: &E, _: &Seen) -> Self {
        self
    }

    pub fn matches<Seen>(self, _: &Seen, label: &'static str) -> Match {
        Match::found(false, label)
    }
}

#[cfg(feature = "std")]
impl<F: Fn(&io::ErrorKind) -> bool + Copy> Rung<1, Test<io::ErrorKind, F>> {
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
    pub fn in_error<'a, E, S, C, X>(
        self,
        error: &'a E,
        _: &Inspected<'_, S, C, X>,
    ) -> ByClass<'a, E, (S, X), T, F> {
        let search = Search { error, test: self.0, types: PhantomData };
        let in_causes = AsCauseOrContext(AsCause(AsContext(search)));
        ByClass(InNestedIo(Itself(OwnTimeout(Hidden(in_causes)))))
    }
}

/// The foot of the ladder. `View` is how much of the error shows, and whether the call can time out.
pub struct Search<'a, E, View, T, F> {
    error: &'a E,
    test: F,
    types: PhantomData<fn(View, &T)>,
}

ladder!(
    ['a, E, View, T, F] ByClass, InNestedIo, Itself, OwnTimeout, Hidden, AsCauseOrContext, AsCause,
    AsContext, Search
);

impl<E, View, T: ClassFilter, F> ByClass<'_, E, View, T, F> {
    #[inline]
    pub fn matches<S: ShowsClass<E, C, Tag>, C, X, Tag>(
        &self,
        _: &Inspected<'_, S, C, X>,
        label: &'static str,
    ) -> Match {
        T::MATCH.labelled(label)
    }
}

#[cfg(feature = "std")]
impl<E: Borrow<io::Error>, View, F: Fn(&io::Error) -> bool> InNestedIo<'_, E, View, io::Error, F> {
    pub fn matches<S, C, X>(&self, seen: &Inspected<'_, S, C, X>, label: &'static str) -> Match {
        Match::found((self.test)(E::borrow(self.error)) || seen.chain.any(&self.test), label)
    }
}

impl<E: Borrow<T>, View, T, F: Fn(&T) -> bool> Itself<'_, E, View, T, F> {
    #[inline]
    pub fn matches<Seen>(&self, _: &Seen, label: &'static str) -> Match {
        Match::found((self.test)(E::borrow(self.error)), label)
    }
}

/// The call's own timeout is known, however the error type wraps it.
impl<E, S, F: Fn(&RetryError) -> bool> OwnTimeout<'_, E, (S, Yes), RetryError, F> {
    pub fn matches<C>(&self, seen: &Inspected<'_, S, C, Yes>, label: &'static str) -> Match {
        Match::found(seen.own.is_some_and(&self.test) || seen.chain.any(&self.test), label)
    }
}

impl<E: From<T>, X, T, F> Hidden<'_, E, (SourcesOnly, X), T, F> {
    pub fn matches<S: ShowsWrapped<E, T>, C>(
        &self,
        _: &Inspected<'_, S, C, X>,
        label: &'static str,
    ) -> Match {
        Match::found(false, label)
    }
}

impl<E: HoldsContext, View, T, F> AsCauseOrContext<'_, E, View, T, F>
where
    T: Error + Send + Sync + 'static,
    F: Fn(&T) -> bool,
{
    pub fn matches<S, C, X>(&self, seen: &Inspected<'_, S, C, X>, label: &'static str) -> Match {
        Match::found(seen.chain.any(&self.test) || seen.chain.any_context(&self.test), label)
    }
}

impl<E, View, T: Error + 'static, F: Fn(&T) -> bool> AsCause<'_, E, View, T, F> {
    pub fn matches<S: ShowsCause<E, T>, C, X>(
        &self,
        seen: &Inspected<'_, S, C, X>,
        label: &'static str,
    ) -> Match {
        Match::found(seen.chain.any(&self.test), label)
    }
}

impl<E: HoldsContext, View, T, F> AsContext<'_, E, View, T, F>
where
    T: Display + Debug + Send + Sync + 'static,
    F: Fn(&T) -> bool,
{
    pub fn matches<S, C, X>(&self, seen: &Inspected<'_, S, C, X>, label: &'static str) -> Match {
        Match::found(seen.chain.any_context(&self.test), label)
    }
}

impl<E, View, T, F> Search<'_, E, View, T, F> {
    pub fn matches<S: ShowsCause<E, T>, C, X>(
        &self,
        _: &Inspected<'_, S, C, X>,
        label: &'static str,
    ) -> Match {
        Match::found(false, label)
    }
}
