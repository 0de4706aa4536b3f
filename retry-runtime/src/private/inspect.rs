//! From an error of any type to its [`Chain`] of causes. Generated code has
//! `inspect(&error, LIFETIME).causes()`, and the first `causes` below whose bounds hold is called.

use core::error::Error;
use core::marker::PhantomData;
use core::ops::Deref;
#[cfg(feature = "std")]
use std::{boxed::Box, process::Termination};

use super::inspected::{Blank, Inspected, Opaque, SourcesOnly, Whole};
use super::lifetime::{Lifetime, NotBorrowed, Plain};
use crate::classify::{Chain, Classify, Foreign, Link};
use crate::specialize::levels;

/// `L` is the error's `Lifetime`. `Tag` is left to inference, which finds the one that `register!`
/// used for the error type, or else `()`.
#[inline]
pub fn inspect<E, L, Tag>(error: &E, _: L) -> IfCommon<'_, E, L, MustRead, Tag> {
    top_level(error)
}

/// For `on = _`, which retries an error that cannot be read.
#[inline]
pub fn inspect_if_readable<E, L, Tag>(error: &E, _: L) -> IfCommon<'_, E, L, (), Tag> {
    top_level(error)
}

pub enum MustRead {}

#[inline]
fn top_level<E, L, R, Tag>(error: &E) -> IfCommon<'_, E, L, R, Tag> {
    let rest = IfReport(IfOtherPointer(IfErrorStack(Otherwise { error, marks: PhantomData })));
    IfCommon(IfRegistered(IfClassifiedError(IfClassified(IfPointer(IfError(rest)))), PhantomData))
}

levels!(['a, E, L, R, Tag] IfCommon, IfRegistered);

/// The levels below this have no `Tag`, since an open type slows the search.
pub struct IfRegistered<'a, E, L, R, Tag>(IfClassifiedError<'a, E, L, R>, PhantomData<Tag>);

impl<'a, E, L, R> Deref for IfRegistered<'a, E, L, R, ()> {
    type Target = IfClassifiedError<'a, E, L, R>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

levels!(
    ['a, E, L, R] IfClassifiedError, IfClassified, IfPointer, IfError, IfReport, IfOtherPointer,
    IfErrorStack, Otherwise
);

pub struct Otherwise<'a, E, L, R> {
    error: &'a E,
    marks: PhantomData<(L, R)>,
}

/// `anyhow::Error`, `io::Error` or a box. These come first since they are the most used, and since
/// the error type of a `retrying!` in a closure may still be unknown, which fits the first level.
impl<'a, E: CommonError, L: NotBorrowed, R> IfCommon<'a, E, L, R, ()> {
    #[inline]
    pub fn causes(&self) -> Inspected<'a, E, Whole> {
        Inspected::new(self.error, E::chain)
    }
}

/// Another crate's error that has a rule from `register!`.
impl<'a, E: Foreign<Tag>, R, Tag> IfRegistered<'a, E, Plain, R, Tag> {
    pub fn causes(&self) -> Inspected<'a, E, SourcesOnly> {
        Inspected::new(self.0.error, |error| Chain::starting_at(Some(error)))
    }
}

/// A derived error, or a client's.
impl<'a, E: Classify + Error, L: Lifetime<E>, R> IfClassifiedError<'a, E, L, R> {
    #[inline]
    pub fn causes(&self) -> Inspected<'a, E, Whole> {
        Inspected::new(self.error, |error| {
            Chain::new(Some(error), L::as_link(error), error.source())
        })
    }
}

/// A value that has a verdict and is no `Error`, such as a status.
impl<'a, E: Classify, L, R> IfClassified<'a, E, L, R> {
    #[inline]
    pub fn causes(&self) -> Inspected<'a, E, Whole> {
        Inspected::new(self.error, |error| Chain::headed_by(error, None))
    }
}

/// eyre's report, or any other pointer to a `dyn Error`.
impl<'a, E: Deref<Target: DynError>, L: NotBorrowed, R> IfPointer<'a, E, L, R> {
    pub fn causes(&self) -> Inspected<'a, E, Whole> {
        Inspected::new(self.error, |error| Chain::starting_at(Some(E::deref(error).as_link())))
    }
}

/// Any other `Error`.
impl<'a, E: Error, L: Lifetime<E>, R> IfError<'a, E, L, R> {
    #[inline]
    pub fn causes(&self) -> Inspected<'a, E, L::Visibility> {
        Inspected::new(self.error, |error| Chain::new(None, L::as_link(error), error.source()))
    }
}

/// miette's report. Its `into_diagnostic` hides the root's type, so no filter can rely on this.
impl<'a, E: AsRef<dyn Error + Send + Sync>, L: NotBorrowed, R> IfReport<'a, E, L, R> {
    pub fn causes(&self) -> Inspected<'a, E, Opaque> {
        Inspected::new(self.error, |error| Chain::starting_at(Some(E::as_ref(error))))
    }
}

/// A `dyn Error + 'a`, or an object of a trait that extends `Error`.
impl<'a, E: Deref<Target: Error>, L, R> IfOtherPointer<'a, E, L, R> {
    pub fn causes(&self) -> Inspected<'a, E, Opaque> {
        Inspected::new(self.error, |error| Chain::starting_at(E::deref(error).source()))
    }
}

/// error-stack's report without its feature, which is known only by this pair of traits.
#[cfg(feature = "std")]
impl<'a, E: Termination + Into<Box<dyn Error>>, L> IfErrorStack<'a, E, L, MustRead> {
    pub fn causes(&self) -> Inspected<'a, E, Whole>
    where
        E: Readable,
    {
        Inspected::new(self.error, |_| Chain::default())
    }
}

/// Only a type parameter that is `'static` may yet turn out to be a known type.
impl<'a, E, L: Lifetime<E>, R> Otherwise<'a, E, L, R> {
    #[inline]
    pub fn causes(&self) -> Inspected<'a, E, Blank> {
        Inspected::new(self.error, |error| {
            L::as_any(error).and_then(Chain::of_any).unwrap_or_default()
        })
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

#[diagnostic::on_unimplemented(
    message = "the errors inside `{Self}` cannot be read, so even a `PermanentError` would be retried",
    note = "for error-stack 0.8, turn on retry-runtime's feature `error-stack`",
    note = "to retry without reading them, write `on = _`, and narrow that with `when = |error| ..`"
)]
#[cfg(feature = "std")]
pub trait Readable {}

#[diagnostic::on_unimplemented(
    message = "`retrying!` cannot tell which error type this code gives",
    label = "`?` converts to any error, and `Ok(..)` names none",
    note = "state it with a closure: `retrying!(.., || -> Result<_, YourError> {{ .. }})`",
    note = "or in async code: `retrying!(.., async || -> Result<_, YourError> {{ .. }}).await`"
)]
pub trait CommonError: Sized {
    fn chain(&self) -> Chain<'_>;

    #[cfg(feature = "test-util")]
    fn makers() -> super::faults::Makers<Self>;
}

#[cfg(feature = "std")]
macro_rules! common_errors {
    ($(|$error:pat_param| $chain:expr, for $($ty:ty),*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl CommonError for $ty {
            fn chain(&self) -> Chain<'_> {
                let $error = self;
                $chain
            }

            #[cfg(feature = "test-util")]
            fn makers() -> super::faults::Makers<Self> {
                let levels = super::faults::levels::<Self, super::Static>;
                (levels().supplier(), levels().converter())
            }
        }
    )*)*};
}

#[cfg(feature = "std")]
common_errors! {
    |error| Chain::headed_by(error, None), for anyhow::Error;
    |error| Chain::of_classified(error), for std::io::Error;
    |error| Chain::starting_at(Some(&**error)), for Box<dyn Error>, Box<dyn Error + Send + Sync>;
}
