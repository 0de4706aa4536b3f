//! From an error of any type to its [`Chain`].

use core::error::Error;
use core::marker::PhantomData;
use core::ops::Deref;
#[cfg(feature = "std")]
use std::{boxed::Box, process::Termination};

use super::sight::{Blank, Opaque, Whole};
pub use super::sight::{Inspected, SourcesOnly};
use crate::classify::{Chain, Classify, Foreign, Link};
use crate::rung::ladder;

// What the macro can tell from the error type as it is written. Since method lookup ignores
// lifetimes, a rung that needs `'static` is offered only where that is safe.

/// Known to be `'static`: a bounded type parameter, or a field of a derived error.
pub enum Static {}
/// An ordinary type that is known to be `'static`.
pub enum Owned {}
/// Any other ordinary type. If it points to a `dyn Error`, that is `'static`.
pub enum Plain {}
/// A type parameter that may borrow, or a `dyn Error + 'a`.
pub enum Borrowed {}

pub trait NotBorrowed {}
impl NotBorrowed for Static {}
impl NotBorrowed for Owned {}
impl NotBorrowed for Plain {}

pub trait MayBorrow {}
impl MayBorrow for Plain {}
impl MayBorrow for Borrowed {}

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

pub struct AnyType<'a, E, W> {
    error: &'a E,
    written: PhantomData<W>,
}

/// The top of the ladder. `Tag` is left to inference, which finds the one that `register!` used for the
/// error type, or else `()`. The rungs below have none, since an open type slows the search.
pub struct Ruled<'a, E, W, Tag>(ClassifiedError<'a, E, W>, PhantomData<Tag>);

impl<'a, E, W> Deref for Ruled<'a, E, W, ()> {
    type Target = ClassifiedError<'a, E, W>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

ladder!(['a, E, W, Tag] Inferred, Ruled);
ladder!(['a, E, W, Tag] Skippable, Ruled);
ladder!(
    ['a, E, W] ClassifiedError, Classified, Pointer, AnyError, Report, AnyPointer, ErrorStack, AnyType
);

#[inline]
pub fn inspect<W, E, Tag>(error: &E) -> Ruled<'_, E, W, Tag> {
    let unclassified = Report(AnyPointer(ErrorStack(AnyType { error, written: PhantomData })));
    Ruled(ClassifiedError(Classified(Pointer(AnyError(unclassified)))), PhantomData)
}

impl<E, W, Tag> Ruled<'_, E, W, Tag> {
    /// Settles `W`, where the macro leaves that to `named`.
    #[inline]
    pub fn written_as(self, _: PhantomData<W>) -> Self {
        self
    }
}

impl<E, W, Tag> Skippable<'_, E, W, Tag> {
    #[inline]
    pub fn written_as(self, _: PhantomData<W>) -> Self {
        self
    }
}

impl<'a, E: Foreign<Tag>, Tag> Ruled<'a, E, Plain, Tag> {
    pub fn causes(&self) -> Inspected<'a, SourcesOnly> {
        Inspected::new(Chain::starting_at(Some(self.0.error)))
    }
}

impl<'a, E: Classify + Error, W: MayBorrow> ClassifiedError<'a, E, W> {
    #[inline]
    pub fn causes(&self) -> Inspected<'a, Whole> {
        Inspected::new(Chain::headed_by(self.error, self.error.source()))
    }
}

impl<'a, E: Classify + Error + 'static> ClassifiedError<'a, E, Static> {
    pub fn causes(&self) -> Inspected<'a, Whole> {
        Inspected::new(Chain::of_classified(self.error))
    }
}

impl<'a, E: Classify + Error + 'static> ClassifiedError<'a, E, Owned> {
    pub fn causes(&self) -> Inspected<'a, Whole> {
        Inspected::new(Chain::of_classified(self.error))
    }
}

impl<'a, E: Classify, W> Classified<'a, E, W> {
    #[inline]
    pub fn causes(&self) -> Inspected<'a, Whole> {
        Inspected::new(Chain::headed_by(self.error, None))
    }
}

impl<'a, E: Deref<Target: DynError>, W: NotBorrowed> Pointer<'a, E, W> {
    pub fn causes(&self) -> Inspected<'a, Whole> {
        Inspected::new(Chain::starting_at(Some(E::deref(self.error).as_link())))
    }
}

impl<'a, E: Error + 'static> AnyError<'a, E, Static> {
    pub fn causes(&self) -> Inspected<'a, Whole> {
        Inspected::new(Chain::starting_at(Some(self.error)))
    }
}

impl<'a, E: Error + 'static> AnyError<'a, E, Owned> {
    pub fn causes(&self) -> Inspected<'a, SourcesOnly> {
        Inspected::new(Chain::starting_at(Some(self.error)))
    }
}

impl<'a, E: Error> AnyError<'a, E, Plain> {
    #[inline]
    pub fn causes(&self) -> Inspected<'a, SourcesOnly> {
        Inspected::new(Chain::starting_at(self.error.source()))
    }
}

impl<'a, E: Error> AnyError<'a, E, Borrowed> {
    pub fn causes(&self) -> Inspected<'a, Opaque> {
        Inspected::new(Chain::starting_at(self.error.source()))
    }
}

/// miette's report. Its `into_diagnostic` hides the root's type, so no filter can rely on this.
impl<'a, E: AsRef<dyn Error + Send + Sync>, W: NotBorrowed> Report<'a, E, W> {
    pub fn causes(&self) -> Inspected<'a, Opaque> {
        Inspected::new(Chain::starting_at(Some(E::as_ref(self.error))))
    }
}

/// A `dyn Error + 'a`, or an object of a trait that extends `Error`.
impl<'a, E: Deref<Target: Error>, W> AnyPointer<'a, E, W> {
    pub fn causes(&self) -> Inspected<'a, Opaque> {
        Inspected::new(Chain::starting_at(E::deref(self.error).source()))
    }
}

#[diagnostic::on_unimplemented(
    message = "the errors inside `{Self}` cannot be read, so even a `PermanentError` would be retried",
    note = "for error-stack 0.8, turn on retry-runtime's feature `error-stack`",
    note = "to retry without reading them, write `on = _`, and narrow that with `when = |error| ..`"
)]
#[cfg(feature = "std")]
pub trait Readable {}

/// Without its feature, error-stack's report is known only by this pair of traits.
#[cfg(feature = "std")]
impl<'a, E: Termination + Into<Box<dyn Error>>, W> ErrorStack<'a, E, W> {
    pub fn causes(&self) -> Inspected<'a, Whole>
    where
        E: Readable,
    {
        Inspected::new(Chain::default())
    }
}

impl<'a, E: 'static> AnyType<'a, E, Static> {
    pub fn causes(&self) -> Inspected<'a, Blank> {
        Inspected::new(crate::classify::chain_of_any(self.error))
    }
}

impl<'a, E> AnyType<'a, E, Owned> {
    #[inline]
    pub fn causes(&self) -> Inspected<'a, Blank> {
        Inspected::new(Chain::default())
    }
}

impl<'a, E, W: MayBorrow> AnyType<'a, E, W> {
    #[inline]
    pub fn causes(&self) -> Inspected<'a, Blank> {
        Inspected::new(Chain::default())
    }
}

/// For `on = _`, which retries an error that cannot be read.
#[inline]
pub fn inspect_or_skip<W, E, Tag>(error: &E) -> Skippable<'_, E, W, Tag> {
    Skippable(inspect(error))
}

#[cfg(all(feature = "std", not(feature = "error-stack")))]
impl<'a, E: Termination + Into<Box<dyn Error>>, W> Skippable<'a, E, W, ()> {
    pub fn causes(&self) -> Inspected<'a, Blank> {
        Inspected::new(Chain::default())
    }
}

/// For a `retrying!` that states no type. In a closure, its error type may still be unknown here, and
/// an unknown type fits the first rung that it meets. So that rung serves all the common types.
#[inline]
pub fn inspect_inferred<W, E, Tag>(error: &E) -> Inferred<'_, E, W, Tag> {
    Inferred(inspect(error))
}

impl<'a, E: CommonError, W> Inferred<'a, E, W, ()> {
    pub fn causes(&self) -> Inspected<'a, Whole> {
        Inspected::new(self.error.chain())
    }
}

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
                let ladder = super::faults::ladder::<Self, Static>;
                (ladder().supplier(), ladder().converter())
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
