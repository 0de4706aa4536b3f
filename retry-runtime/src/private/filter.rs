//! One part of `on` or `except`: a class, a type or a pattern, tested against an error.

use core::borrow::Borrow;
use core::error::Error;
use core::fmt::{Debug, Display};
use core::marker::PhantomData;
#[cfg(feature = "std")]
use std::io;

use super::examined::{Classified, Examined, TimingOut};
use super::sight::SourcesOnly;
use super::trust::{Answer, ByCause, ByClass, ByWrapped, Certain, answer};
use crate::classify::{NotApplied, TransientError, Verdict};
use crate::engine::Match;
use crate::error::RetryError;
use crate::rung::Rung;

/// A name in `on` that stands for a class of verdicts, and not for a type of error.
pub trait ClassFilter {
    fn test(verdict: &Verdict) -> Match;
}

impl ClassFilter for TransientError {
    #[inline]
    fn test(verdict: &Verdict) -> Match {
        Match::transient(verdict)
    }
}

impl ClassFilter for NotApplied {
    #[inline]
    fn test(verdict: &Verdict) -> Match {
        Match::not_applied(verdict)
    }
}

/// An error type that can hold values which are not errors.
pub trait HoldsContext {}
#[cfg(feature = "std")]
impl HoldsContext for anyhow::Error {}

/// A test of a `T`, which for a pattern is inferred from the pattern itself.
pub struct Test<T, F>(F, PhantomData<fn(&T)>);

type Always<T> = fn(&T) -> bool;

impl<E, S, C, X> Examined<'_, E, S, C, X> {
    #[inline]
    pub fn pattern<T, F: Fn(&T) -> bool>(&self, test: F) -> Rung<2, Rung<1, Test<T, F>>> {
        Rung(Rung(Test(test, PhantomData)))
    }
}

/// Used as `<T as Sought>::in_error(..)`. As a generic argument, a type that is not imported would
/// make rustc advise adding a type parameter of that name.
pub trait Sought: Sized {
    /// The test is no closure, so that the compiler's search of the ladder is the same in every
    /// function, and is done once.
    #[inline]
    fn in_error<'a, E, S, C, X>(
        seen: &'a Examined<'a, E, S, C, X>,
    ) -> Top<'a, E, S, C, X, Self, Always<Self>> {
        let always: Always<Self> = |_| true;
        Test(always, PhantomData).against(seen)
    }
}

impl<T> Sought for T {}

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
    pub fn against<Any>(self, _: &Any) -> Self {
        self
    }

    pub fn matches(self) -> Answer<Certain> {
        answer(Match::new(false))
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
    pub fn against<'a, E, S, C, X>(
        self,
        seen: &'a Examined<'a, E, S, C, X>,
    ) -> Top<'a, E, S, C, X, T, F> {
        let unfindable = Unfindable { seen, test: self.0, wanted: PhantomData };
        Rung(Rung(Rung(Rung(Rung(Rung(Rung(Rung(unfindable))))))))
    }
}

pub struct Unfindable<'a, E, S, C, X, T, F> {
    seen: &'a Examined<'a, E, S, C, X>,
    test: F,
    wanted: PhantomData<fn(&T)>,
}

/// Names each rung, from the lowest.
macro_rules! ladder {
    ($below:ident $(, $height:literal $name:ident $($rest:tt)*)?) => {$(
        type $name<'a, E, S, C, X, T, F> = Rung<$height, $below<'a, E, S, C, X, T, F>>;
        ladder!($name $($rest)*);
    )?};
}

ladder!(
    Unfindable, 1 AsContext, 2 AsCause, 3 AsCauseOrContext, 4 Hidden, 5 OwnTimeout, 6 Itself,
    7 NestedIo, 8 Top
);

impl<E, S, X, T: ClassFilter, F> Top<'_, E, S, (), X, T, F> {
    #[inline]
    pub fn matches(&self) -> Answer<ByClass<E>> {
        answer(T::test(&self.seen.verdict))
    }
}

impl<E, S, X, T: ClassFilter, F> Top<'_, E, S, Classified, X, T, F> {
    pub fn matches(&self) -> Answer<Certain> {
        answer(T::test(&self.seen.verdict))
    }
}

fn found<Basis>(holds: bool) -> Answer<Basis> {
    answer(Match::new(holds))
}

#[cfg(feature = "std")]
impl<E: Borrow<io::Error>, S, C, X, F> NestedIo<'_, E, S, C, X, io::Error, F>
where
    F: Fn(&io::Error) -> bool,
{
    pub fn matches(&self) -> Answer<Certain> {
        found((self.test)(E::borrow(self.seen.error)) || self.seen.chain.0.any(&self.test))
    }
}

impl<E: Borrow<T>, S, C, X, T, F: Fn(&T) -> bool> Itself<'_, E, S, C, X, T, F> {
    #[inline]
    pub fn matches(&self) -> Answer<Certain> {
        found((self.test)(E::borrow(self.seen.error)))
    }
}

/// The call's own timeout is known, however the error type wraps it.
impl<E, S, C, F: Fn(&RetryError) -> bool> OwnTimeout<'_, E, S, C, TimingOut, RetryError, F> {
    pub fn matches(&self) -> Answer<Certain> {
        found(self.seen.own.as_ref().is_some_and(&self.test) || self.seen.chain.0.any(&self.test))
    }
}

impl<E: From<T>, C, X, T, F> Hidden<'_, E, SourcesOnly, C, X, T, F> {
    pub fn matches(&self) -> Answer<ByWrapped<E, T>> {
        found(false)
    }
}

impl<E: HoldsContext, S, C, X, T, F> AsCauseOrContext<'_, E, S, C, X, T, F>
where
    T: Error + Send + Sync + 'static,
    F: Fn(&T) -> bool,
{
    pub fn matches(&self) -> Answer<Certain> {
        let chain = self.seen.chain.0;
        found(chain.any(&self.test) || chain.any_context(&self.test))
    }
}

impl<E, S, C, X, T: Error + 'static, F: Fn(&T) -> bool> AsCause<'_, E, S, C, X, T, F> {
    pub fn matches(&self) -> Answer<ByCause<E, T>> {
        found(self.seen.chain.0.any(&self.test))
    }
}

impl<E: HoldsContext, S, C, X, T, F> AsContext<'_, E, S, C, X, T, F>
where
    T: Display + Debug + Send + Sync + 'static,
    F: Fn(&T) -> bool,
{
    pub fn matches(&self) -> Answer<Certain> {
        found(self.seen.chain.0.any_context(&self.test))
    }
}

impl<E, S, C, X, T, F> Unfindable<'_, E, S, C, X, T, F> {
    pub fn matches(&self) -> Answer<ByCause<E, T>> {
        found(false)
    }
}
