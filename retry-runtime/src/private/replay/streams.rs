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
pub trait Rewound {}

/// What a reference leads to. Used as `Target::of(&*argument).refuse_if_stream()`.
pub struct Target<T: ?Sized>(PhantomData<fn(&T)>);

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

    pub fn refuse_if_stream(&self) {}
}

impl<T: ?Sized> Ladder<T> {
    /// For a stream whose trait this crate cannot name.
    pub fn refuse(&self)
    where
        T: Rewound,
    {
    }
}

// These are writers too, but they are passed as collections, whose changes plainly stay.
#[cfg(feature = "std")]
impl Ladder<std::vec::Vec<u8>> {
    pub fn refuse_if_stream(&self) {}
}

#[cfg(feature = "std")]
impl Ladder<std::string::String> {
    pub fn refuse_if_stream(&self) {}
}

macro_rules! refuse {
    ($($rung:ident: $stream:path),*) => {$(
        impl<T: ?Sized + $stream> $rung<T> {
            pub fn refuse_if_stream(&self)
            where
                T: Rewound,
            {
            }
        }
    )*};
}

refuse!(IfIterator: Iterator, IfTextWrite: core::fmt::Write);
#[cfg(feature = "std")]
refuse!(IfRead: std::io::Read, IfWrite: std::io::Write);
#[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
refuse!(IfAsyncRead: tokio::io::AsyncRead, IfAsyncWrite: tokio::io::AsyncWrite);
