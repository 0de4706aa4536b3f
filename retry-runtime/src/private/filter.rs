//! One part of `on` or `except`: a class, a type or a pattern, tested against an error.

use core::borrow::Borrow;
use core::error::Error;
use core::fmt::{Debug, Display};
use core::marker::PhantomData;
#[cfg(feature = "std")]
use std::io;

use super::inspect::{Inspected, SourcesOnly};
use super::trust::{self, Answer, Cause, Certain, Wrapped, answer};
use crate::rung::Rung;
use crate::{NotApplied, TransientError, Verdict};

/// A name in `on` that stands for a verdict, and not for a type of error.
pub trait Class {
    const REPEATS_TIMEOUTS: bool;
    fn includes(verdict: Verdict) -> bool;
}

impl Class for TransientError {
    const REPEATS_TIMEOUTS: bool = true;

    fn includes(verdict: Verdict) -> bool {
        verdict.is_transient()
    }
}

impl Class for NotApplied {
    const REPEATS_TIMEOUTS: bool = false;

    fn includes(verdict: Verdict) -> bool {
        verdict.is_not_applied()
    }
}

/// An error type that can hold values which are not errors.
pub trait HoldsContext {}
#[cfg(feature = "std")]
impl HoldsContext for anyhow::Error {}

/// A test of a `T`, which for a pattern is inferred from the pattern itself.
pub struct Test<T, F>(F, PhantomData<fn(&T)>);

#[inline]
pub fn test<T, F: Fn(&T) -> bool>(test: F) -> Rung<2, Rung<1, Test<T, F>>> {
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
    pub fn against<E, S>(self, _: &E, _: &Inspected<'_, S>) -> Self {
        self
    }

    pub fn matches(self) -> Answer<Certain> {
        answer(false)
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
    pub fn against<'a, E, S>(
        self,
        error: &'a E,
        inspected: &'a Inspected<'a, S>,
    ) -> ByClass<'a, E, S, T, F> {
        let unfindable = Unfindable { error, inspected, test: self.0, wanted: PhantomData };
        Rung(Rung(Rung(Rung(Rung(Rung(Rung(unfindable)))))))
    }
}

pub struct Unfindable<'a, E, S, T, F> {
    error: &'a E,
    inspected: &'a Inspected<'a, S>,
    test: F,
    wanted: PhantomData<fn(&T)>,
}
type AsContext<'a, E, S, T, F> = Rung<1, Unfindable<'a, E, S, T, F>>;
type AsCause<'a, E, S, T, F> = Rung<2, AsContext<'a, E, S, T, F>>;
type AsCauseOrContext<'a, E, S, T, F> = Rung<3, AsCause<'a, E, S, T, F>>;
type Hidden<'a, E, S, T, F> = Rung<4, AsCauseOrContext<'a, E, S, T, F>>;
type Itself<'a, E, S, T, F> = Rung<5, Hidden<'a, E, S, T, F>>;
type NestedIo<'a, E, S, T, F> = Rung<6, Itself<'a, E, S, T, F>>;
type ByClass<'a, E, S, T, F> = Rung<7, NestedIo<'a, E, S, T, F>>;

impl<E, S, T: Class, F> ByClass<'_, E, S, T, F> {
    pub fn matches(&self) -> Answer<trust::Class<E>> {
        answer(T::includes(self.inspected.verdict()))
    }
}

#[cfg(feature = "std")]
impl<E: Borrow<io::Error>, S, F: Fn(&io::Error) -> bool> NestedIo<'_, E, S, io::Error, F> {
    pub fn matches(&self) -> Answer<Certain> {
        answer((self.test)(E::borrow(self.error)) || self.inspected.0.any(&self.test))
    }
}

impl<E: Borrow<T>, S, T, F: Fn(&T) -> bool> Itself<'_, E, S, T, F> {
    #[inline]
    pub fn matches(&self) -> Answer<Certain> {
        answer((self.test)(E::borrow(self.error)))
    }
}

impl<E: From<T>, T, F> Hidden<'_, E, SourcesOnly, T, F> {
    pub fn matches(&self) -> Answer<Wrapped<E, T>> {
        answer(false)
    }
}

impl<E: HoldsContext, S, T, F> AsCauseOrContext<'_, E, S, T, F>
where
    T: Error + Send + Sync + 'static,
    F: Fn(&T) -> bool,
{
    pub fn matches(&self) -> Answer<Certain> {
        answer(self.inspected.0.any(&self.test) || self.inspected.0.any_context(&self.test))
    }
}

impl<E, S, T: Error + 'static, F: Fn(&T) -> bool> AsCause<'_, E, S, T, F> {
    pub fn matches(&self) -> Answer<Cause<E, T>> {
        answer(self.inspected.0.any(&self.test))
    }
}

impl<E: HoldsContext, S, T, F> AsContext<'_, E, S, T, F>
where
    T: Display + Debug + Send + Sync + 'static,
    F: Fn(&T) -> bool,
{
    pub fn matches(&self) -> Answer<Certain> {
        answer(self.inspected.0.any_context(&self.test))
    }
}

impl<E, S, T, F> Unfindable<'_, E, S, T, F> {
    pub fn matches(&self) -> Answer<Cause<E, T>> {
        answer(false)
    }
}

/// A type named in `on`, asked whether an attempt that timed out may be repeated.
pub struct Named<T>(PhantomData<T>);

pub fn named<T>() -> Rung<1, Named<T>> {
    Rung(Named(PhantomData))
}

impl<T: Class> Rung<1, Named<T>> {
    pub fn repeats_timeouts(&self) -> bool {
        T::REPEATS_TIMEOUTS
    }
}

impl<T> Named<T> {
    pub fn repeats_timeouts(&self) -> bool {
        true
    }
}
