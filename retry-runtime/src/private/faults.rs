//! From a test's fault to a function's own error, by what the error's type allows.

use core::any::Any;
use core::error::Error;
use core::marker::PhantomData;
use std::{boxed::Box, io, string::String};

use super::inspect::CommonError;
use super::lifetime::{Plain, Static};
use super::outcome::{Parts, Returns};
use crate::engine::Call;
use crate::error::RetryError;
use crate::specialize::Level;
use crate::test_util::{Fault, Offer};

type Supplier<E> = fn(&Offer) -> Option<E>;
type Converter<E> = fn(Fault) -> Option<E>;
pub type Makers<E> = (Supplier<E>, Converter<E>);

/// `Written` is what the macro can tell of `E`'s lifetime. It is contravariant in `E`, so that a
/// `ParseError<'a>` can be asked for as the `ParseError<'static>` that a test supplies.
pub struct ErrorType<E, Written>(PhantomData<fn(E, Written)>);

type Levels<E, W> = Level<3, Level<2, Level<1, ErrorType<E, W>>>>;

pub const fn levels<E, W>() -> Levels<E, W> {
    Level(Level(Level(ErrorType(PhantomData))))
}

impl<O, P: Parts<O>> Returns<O, P> {
    /// Gives an attempt that a fault has ended its error.
    pub fn or_fault(self, ran: Option<O>, call: &Call<'_>, makers: Makers<P::Error>) -> Option<O> {
        ran.or_else(|| {
            let (fault, watched) = call.injected()?;
            Some(P::join(Err(watched.error(fault, makers.0, makers.1))))
        })
    }

    pub fn error_type<Written>(self) -> Levels<P::Error, Written> {
        levels()
    }

    /// For a `retrying!` whose error type may still be unknown, as `inspect` allows.
    pub fn inferred_error_type(self) -> Level<4, Levels<P::Error, Plain>> {
        Level(levels())
    }
}

impl<E> Level<4, Levels<E, Plain>>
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

impl<E: From<io::Error>, W> Levels<E, W> {
    pub fn converter(&self) -> Converter<E> {
        |fault| Some(fault.io_error().into())
    }
}

impl<E: From<RetryError>, W> Level<2, Level<1, ErrorType<E, W>>> {
    pub fn converter(&self) -> Converter<E> {
        |fault| Some(fault.retry_error().into())
    }
}

impl Level<1, ErrorType<(), Plain>> {
    pub fn converter(&self) -> Converter<()> {
        |_| Some(())
    }
}

/// A type parameter shows no conversion, but may turn out to be a common type.
impl<E: Any> Level<1, ErrorType<E, Static>> {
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

impl<E: Any> Levels<E, Static> {
    pub fn supplier(&self) -> Supplier<E> {
        Offer::take
    }
}

/// Method lookup ignores `'static`, so a type parameter that the macro cannot see, such as an
/// `impl`'s, would get this level and then not compile. The auto traits keep it off: nearly every
/// concrete error has all three, and hardly any parameter is declared with them.
impl<E: Any + Send + Sync + Unpin> Levels<E, Plain> {
    pub fn supplier(&self) -> Supplier<E> {
        Offer::take
    }
}

impl Level<1, ErrorType<Box<dyn Error>, Plain>> {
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
