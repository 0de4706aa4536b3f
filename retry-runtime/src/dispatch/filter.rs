//! One part of `on` or `except`: a class, a type or a pattern, tested against an error.
//!
//! A filter that could silently never match is a compile error.

use core::borrow::Borrow;
use core::error::Error;
use core::fmt::{Debug, Display};
use core::marker::PhantomData;
#[cfg(feature = "std")]
use std::io;

use super::Rung;
use super::inspect::{Inspected, SourcesOnly, Whole};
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

#[diagnostic::on_unimplemented(
    message = "`{E}` does not say which of its errors are transient",
    label = "this filter would never match",
    note = "add `#[derive(retry_runtime::Classify)]` to the error type, or name its variants: `on = MyError::Timeout`",
    note = "for a type that is not yours, decide with `when = |error| ..`; for a type parameter, give the function the bound `Classify` or `Error + 'static`"
)]
pub trait ShowsClass<E> {}
#[diagnostic::do_not_recommend]
impl<E> ShowsClass<E> for Whole {}

#[diagnostic::on_unimplemented(
    message = "`{E}` wraps `{T}`, and may hide it from this filter",
    label = "`#[error(transparent)]`, or a missing `source()`, would make this never match",
    note = "name the variant that holds it, as in `on = MyError::Io`, or add `#[derive(retry_runtime::Classify)]` to the error type"
)]
pub trait ShowsWrapped<E, T> {}

#[diagnostic::on_unimplemented(
    message = "a `{T}` can never be found in a `{E}`",
    label = "this filter would never match",
    note = "a filter names the function's error type, its variants, or an `Error + 'static` among its causes",
    note = "to decide some other way, write `when = |error| ..`"
)]
pub trait ShowsCause<E, T> {}
#[diagnostic::do_not_recommend]
impl<E, T: Error> ShowsCause<E, T> for Whole {}
#[diagnostic::do_not_recommend]
impl<E, T: Error> ShowsCause<E, T> for SourcesOnly {}

/// An error type that can hold values which are not errors.
pub trait HoldsContext {}
#[cfg(feature = "std")]
impl HoldsContext for anyhow::Error {}

/// A test of a `T`, which for a pattern is inferred from the pattern itself.
pub struct Test<T, F>(F, PhantomData<fn(&T)>);

#[inline]
pub fn test<T, F: Fn(&T) -> bool>(test: F) -> Rung<1, Test<T, F>> {
    Rung(Test(test, PhantomData))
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
    pub fn against<'a, E, S>(self, error: &'a E, inspected: &'a Inspected<'a, S>) -> ByClass<'a, E, S, T, F> {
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

// A bound on the impl chooses the rung. A bound on the method is checked after that choice, and so
// gives the error. Each method takes the chain again to have a parameter to put that bound on.

impl<E, S, T: Class, F> ByClass<'_, E, S, T, F> {
    pub fn matches<Sight: ShowsClass<E>>(&self, _: &Inspected<'_, Sight>) -> bool {
        T::includes(self.inspected.verdict())
    }
}

#[cfg(feature = "std")]
impl<E: Borrow<io::Error>, S, F: Fn(&io::Error) -> bool> NestedIo<'_, E, S, io::Error, F> {
    pub fn matches(&self, inspected: &Inspected<'_, S>) -> bool {
        (self.test)(E::borrow(self.error)) || inspected.0.any(&self.test)
    }
}

impl<E: Borrow<T>, S, T, F: Fn(&T) -> bool> Itself<'_, E, S, T, F> {
    #[inline]
    pub fn matches(&self, _: &Inspected<'_, S>) -> bool {
        (self.test)(E::borrow(self.error))
    }
}

impl<E: From<T>, T, F> Hidden<'_, E, SourcesOnly, T, F> {
    pub fn matches<Sight: ShowsWrapped<E, T>>(&self, _: &Inspected<'_, Sight>) -> bool {
        false
    }
}

impl<E: HoldsContext, S, T, F> AsCauseOrContext<'_, E, S, T, F>
where
    T: Error + Send + Sync + 'static,
    F: Fn(&T) -> bool,
{
    pub fn matches(&self, inspected: &Inspected<'_, S>) -> bool {
        inspected.0.any(&self.test) || inspected.0.any_context(&self.test)
    }
}

impl<E, S, T: Error + 'static, F: Fn(&T) -> bool> AsCause<'_, E, S, T, F> {
    pub fn matches<Sight: ShowsCause<E, T>>(&self, inspected: &Inspected<'_, Sight>) -> bool {
        inspected.0.any(&self.test)
    }
}

impl<E: HoldsContext, S, T, F> AsContext<'_, E, S, T, F>
where
    T: Display + Debug + Send + Sync + 'static,
    F: Fn(&T) -> bool,
{
    pub fn matches(&self, inspected: &Inspected<'_, S>) -> bool {
        inspected.0.any_context(&self.test)
    }
}

impl<E, S, T, F> Unfindable<'_, E, S, T, F> {
    pub fn matches<Sight: ShowsCause<E, T>>(&self, _: &Inspected<'_, Sight>) -> bool {
        false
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
