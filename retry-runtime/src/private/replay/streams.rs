//! Refusing a reader, a writer or an iterator that a failed attempt would leave part-way.

use core::marker::PhantomData;

use crate::rung::Rung;

#[diagnostic::on_unimplemented(
    message = "a failed attempt would leave this `{Self}` part-way, and the next would go on from there",
    label = "what an attempt has read from this, or written to it, is not put back",
    note = "give each attempt the whole: take a slice, or a closure that opens it anew",
    note = "or, in place of the attribute, put `retrying!(..)` around the part that can be repeated",
    note = "or, if going on is right, as when the body rewinds it first, name it in `keep = ..`"
)]
pub trait Rewound<Unknown> {}

/// What a reference leads to. Used as `Target::of(&*argument).sort().refuse_if_stream()`.
pub struct Target<T: ?Sized>(PhantomData<fn(&T)>);

pub struct Stream<T: ?Sized>(PhantomData<fn(&T)>);
pub struct NoStream;

impl<T: ?Sized> Stream<T> {
    pub fn refuse_if_stream<Unknown>(&self)
    where
        T: Rewound<Unknown>,
    {
    }
}

impl NoStream {
    pub fn refuse_if_stream(&self) {}
}

pub type Ladder<T> = Rung<7, IfRead<T>>;
type IfRead<T> = Rung<6, IfWrite<T>>;
type IfWrite<T> = Rung<5, IfAsyncRead<T>>;
type IfAsyncRead<T> = Rung<4, IfAsyncWrite<T>>;
type IfAsyncWrite<T> = Rung<3, IfTextWrite<T>>;
type IfTextWrite<T> = Rung<2, IfIterator<T>>;
type IfIterator<T> = Rung<1, Target<T>>;

impl<T: ?Sized> Target<T> {
    pub fn of(_: &T) -> Ladder<T> {
        Self::ladder()
    }

    pub fn ladder() -> Ladder<T> {
        Rung(Rung(Rung(Rung(Rung(Rung(Rung(Self(PhantomData))))))))
    }

    pub fn sort(&self) -> NoStream {
        NoStream
    }

    /// In place of `sort`, for a stream whose trait this crate cannot name.
    pub fn known_stream(&self) -> Stream<T> {
        Stream(PhantomData)
    }
}

// These are writers too, but they are passed as collections, whose changes plainly stay.
#[cfg(feature = "std")]
impl Ladder<std::vec::Vec<u8>> {
    pub fn sort(&self) -> NoStream {
        NoStream
    }
}

#[cfg(feature = "std")]
impl Ladder<std::string::String> {
    pub fn sort(&self) -> NoStream {
        NoStream
    }
}

macro_rules! streams {
    ($($rung:ident: $stream:path),*) => {$(
        impl<T: ?Sized + $stream> $rung<T> {
            pub fn sort(&self) -> Stream<T> {
                Stream(PhantomData)
            }
        }
    )*};
}

streams!(IfIterator: Iterator, IfTextWrite: core::fmt::Write);
#[cfg(feature = "std")]
streams!(IfRead: std::io::Read, IfWrite: std::io::Write);
#[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
streams!(IfAsyncRead: tokio::io::AsyncRead, IfAsyncWrite: tokio::io::AsyncWrite);
