//! From a test's fault to a function's own error, by what the error's type allows.

use core::any::Any;
use core::error::Error;
use core::marker::PhantomData;
use std::{boxed::Box, io, string::String};

use super::inspect::{CommonError, Plain, Static};
use super::outcome::{Parts, Returns};
use crate::engine::Call;
use crate::error::RetryError;
use crate::rung::Rung;
use crate::test_util::{Fault, Offer};

type Supplier<E> = fn(&Offer) -> Option<E>;
type Converter<E> = fn(Fault) -> Option<E>;
pub type Makers<E> = (Supplier<E>, Converter<E>);

/// `Written` is what the macro can tell of `E`'s lifetime. It is contravariant in `E`, so that a
/// `ParseError<'a>` can be asked for as the `ParseError<'static>` that a test supplies.
pub struct ErrorType<E, Written>(PhantomData<fn(E, Written)>);

type Ladder<E, W> = Rung<3, Rung<2, Rung<1, ErrorType<E, W>>>>;

pub const fn ladder<E, W>() -> Ladder<E, W> {
    Rung(Rung(Rung(ErrorType(PhantomData))))
}

impl<O, P: Parts<O>> Returns<O, P> {
    /// Gives an attempt that a fault has ended its error.
    pub fn or_fault(self, ran: Option<O>, call: &Call<'_>, makers: Makers<P::Error>) -> Option<O> {
        ran.or_else(|| {
            let (fault, watched) = call.injected()?;
            Some(P::join(Err(watched.error(fault, makers.0, makers.1))))
        })
    }

    pub fn error_type<Written>(self) -> Ladder<P::Error, Written> {
        ladder()
    }

    /// For a `retrying!` whose error type may still be unknown, as `inspect_inferred` is.
    pub fn inferred_error_type(self) -> Rung<4, Ladder<P::Error, Plain>> {
        Rung(ladder())
    }
}

impl<E> Rung<4, Ladder<E, Plain>>
where
    E: CommonError,
{
    pub fn supplier(&self) -> Supplier<E> {
        E::makers().0
    }

    pub fn converter(&self) -> Converter<E> {
        E::makers().1
    }
}

impl<E: From<io::Error>, W> Ladder<E, W> {
    pub fn converter(&self) -> Converter<E> {
        |fault| Some(fault.io_error().into())
    }
}

impl<E: From<RetryError>, W> Rung<2, Rung<1, ErrorType<E, W>>> {
    pub fn converter(&self) -> Converter<E> {
        |fault| Some(fault.retry_error().into())
    }
}

impl Rung<1, ErrorType<(), Plain>> {
    pub fn converter(&self) -> Converter<()> {
        |_| Some(())
    }
}

/// A type parameter shows no conversion, but may turn out to be a common type.
impl<E: Any> Rung<1, ErrorType<E, Static>> {
    pub fn converter(&self) -> Converter<E> {
        |fault| common_errors(fault).into_iter().find_map(|it| it.downcast().ok()).map(|it| *it)
    }
}

fn common_errors(fault: Fault) -> [Box<dyn Any>; 7] {
    [
        Box::new(fault.io_error()),
        Box::new(anyhow::Error::from(fault.io_error())),
        Box::new(Box::<dyn Error>::from(fault.io_error())),
        Box::new(Box::<dyn Error + Send + Sync>::from(fault.io_error())),
        Box::new(fault.retry_error()),
        Box::new(String::from(fault.retry_error())),
        Box::new(()),
    ]
}

impl<E: Any> Ladder<E, Static> {
    pub fn supplier(&self) -> Supplier<E> {
        Offer::take
    }
}

/// Method lookup ignores `'static`, so a type parameter that the macro cannot see, such as an
/// `impl`'s, would get this rung and then not compile. The auto traits keep it off: nearly every
/// concrete error has all three, and hardly any parameter is declared with them.
impl<E: Any + Send + Sync + Unpin> Ladder<E, Plain> {
    pub fn supplier(&self) -> Supplier<E> {
        Offer::take
    }
}

impl Rung<1, ErrorType<Box<dyn Error>, Plain>> {
    pub fn supplier(&self) -> Supplier<Box<dyn Error>> {
        Offer::take
    }
}

impl<E, W> ErrorType<E, W> {
    pub fn supplier(&self) -> Supplier<E> {
        |_| None
    }

    pub fn converter(&self) -> Converter<E> {
        |_| None
    }
}
