//! Refusing a stream or a buffer that a failed attempt would leave part-way.
//!
//! Generated code has `Target::of(&*argument).changed().kind().refuse()` under `if false`. The
//! first two methods choose by type, and the last does not compile for a stream or a buffer.

use core::marker::PhantomData;
#[cfg(feature = "std")]
use std::{boxed::Box, collections::VecDeque, string::String, vec::Vec};

use crate::specialize::Level;

#[diagnostic::on_unimplemented(
    message = "a failed attempt would leave this `{Self}` part-way, and the next would go on from there",
    label = "what an attempt has read from this, or written to it, is not put back",
    note = "give each attempt the whole: take a slice, or a closure that opens it anew",
    note = "or, in place of the attribute, put `retrying!(..)` around the part that can be repeated",
    note = "or, if going on is right, as when the body rewinds it first, name it in `keep = ..`"
)]
pub trait RewoundBetweenAttempts<Unknown> {}

#[diagnostic::on_unimplemented(
    message = "a failed attempt would leave its changes in this `{Self}`, and the next would repeat them",
    label = "what an attempt adds to this, or takes from it, is not undone",
    note = "collect the output in a new variable inside the attempt and return that, or begin with `.clear()`",
    note = "or, if the code only reads or overwrites it, use `&` or a slice",
    note = "or, if each attempt should go on from the last, as with a log or a resumed download, name this variable in the option `keep = ..`"
)]
pub trait ClearedBetweenAttempts<Unknown> {}

pub struct Stream<T: ?Sized>(PhantomData<fn(&T)>);
pub struct Buffer<T: ?Sized>(PhantomData<fn(&T)>);
pub struct Harmless;

impl<T: ?Sized> Stream<T> {
    pub fn refuse<Unknown>(&self)
    where
        T: RewoundBetweenAttempts<Unknown>,
    {
    }
}

impl<T: ?Sized> Buffer<T> {
    pub fn refuse<Unknown>(&self)
    where
        T: ClearedBetweenAttempts<Unknown>,
    {
    }
}

impl Harmless {
    pub fn refuse(&self) {}
}

/// A type whose elements may be streams or buffers.
pub trait Collection {
    type Element;
    /// What to check if anything may change: a buffer itself, or the elements of a slice.
    type Changed: ?Sized;
}

/// A buffer that this crate can name.
pub trait Growable {}

macro_rules! collections {
    ($([$($generics:tt)*] $collection:ty => $element:ty, $changed:ty;)*) => {$(
        impl<$($generics)*> Collection for $collection {
            type Element = $element;
            type Changed = $changed;
        }
    )*};
}

collections! {
    [T] [T] => T, T;
    [T, const N: usize] [T; N] => T, T;
}
#[cfg(feature = "std")]
collections! {
    [T] Box<[T]> => T, T;
    [T] Vec<T> => T, Self;
    [T] VecDeque<T> => T, Self;
    [] String => char, Self;
}

#[cfg(feature = "std")]
impl<T> Growable for Vec<T> {}
#[cfg(feature = "std")]
impl<T> Growable for VecDeque<T> {}
#[cfg(feature = "std")]
impl Growable for String {}
impl<T: ?Sized + Growable> Growable for &mut T {}

/// What an argument refers to.
pub struct Target<T: ?Sized>(PhantomData<fn(&T)>);
pub type IfCollection<T> = Level<1, Target<T>>;

/// Each method is named for what the body does, and gives the part of the collection to check.
impl<T: ?Sized + Collection> IfCollection<T> {
    pub fn unchanged(&self) -> IfGrowable<()> {
        kinds()
    }

    pub fn elements_changed(&self) -> IfGrowable<T::Element> {
        kinds()
    }

    pub fn changed(&self) -> IfGrowable<T::Changed> {
        kinds()
    }
}

impl<T: ?Sized> Target<T> {
    pub fn of(_: &T) -> IfCollection<T> {
        Self::levels()
    }

    pub fn levels() -> IfCollection<T> {
        Level(Self(PhantomData))
    }

    // The macro knows only the methods of collections, so any use of another type may change it.
    pub fn unchanged(&self) -> IfGrowable<T> {
        kinds()
    }

    pub fn elements_changed(&self) -> IfGrowable<T> {
        kinds()
    }

    pub fn changed(&self) -> IfGrowable<T> {
        kinds()
    }

    /// For a stream whose trait this crate may be unable to name.
    pub fn known_stream(&self) -> Stream<T> {
        Stream(PhantomData)
    }

    /// For a buffer whose type this crate may be unable to name.
    pub fn known_buffer(&self) -> Buffer<T> {
        Buffer(PhantomData)
    }
}

// Each trait needs a level of its own, since one type can implement several of them.
type IfGrowable<T> = Level<7, IfRead<T>>;
type IfRead<T> = Level<6, IfWrite<T>>;
type IfWrite<T> = Level<5, IfAsyncRead<T>>;
type IfAsyncRead<T> = Level<4, IfAsyncWrite<T>>;
type IfAsyncWrite<T> = Level<3, IfTextWrite<T>>;
type IfTextWrite<T> = Level<2, IfIterator<T>>;
type IfIterator<T> = Level<1, Otherwise<T>>;
pub struct Otherwise<T: ?Sized>(PhantomData<fn(&T)>);

fn kinds<T: ?Sized>() -> IfGrowable<T> {
    Level(Level(Level(Level(Level(Level(Level(Otherwise(PhantomData))))))))
}

macro_rules! kinds {
    ($method:ident: $($level:ident if $bound:path => $kind:ident),*) => {$(
        impl<T: ?Sized + $bound> $level<T> {
            pub fn $method(&self) -> $kind<T> {
                $kind(PhantomData)
            }
        }
    )*};
}

kinds!(kind: IfGrowable if Growable => Buffer);
kinds!(kind: IfIterator if Iterator => Stream, IfTextWrite if core::fmt::Write => Stream);
#[cfg(feature = "std")]
kinds!(kind: IfRead if std::io::Read => Stream, IfWrite if std::io::Write => Stream);
#[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
kinds!(kind: IfAsyncRead if tokio::io::AsyncRead => Stream, IfAsyncWrite if tokio::io::AsyncWrite => Stream);
// `BytesMut` cannot be named here, but it implements `fmt::Write`.
kinds!(buffer_kind: IfGrowable if Growable => Buffer, IfTextWrite if core::fmt::Write => Buffer);

impl<T: ?Sized> Otherwise<T> {
    pub fn kind(&self) -> Harmless {
        Harmless
    }

    pub fn buffer_kind(&self) -> Harmless {
        Harmless
    }
}
