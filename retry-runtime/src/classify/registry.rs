//! Finding the `Classify` impl of an error whose type has been erased.
#![expect(clippy::unused_self, reason = "the receiver's type is what chooses the method")]

use core::error::Error;
use core::fmt::{Debug, Display};
use core::marker::PhantomData;

use super::{Classify, Link, pointers};
use crate::rung::Rung;

/// A reminder that a hand-written [`Classify`] impl needs [`register!`](crate::register).
///
/// A generic type cannot be registered, so it implements this directly. Its verdict then counts
/// only where it is the function's own error type, or a field of a derived one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not registered, so its verdict would be lost inside `anyhow` or a box",
    note = "add `retry_runtime::register!({Self});` beside the impl",
    note = "for a generic type, add an empty `impl<..> retry_runtime::Registered for ..` instead"
)]
pub trait Registered {}

/// Makes a hand-written [`Classify`] impl count inside `anyhow`, boxes and other errors.
///
/// The derive does this by itself. See [`Classify`] for an example.
#[macro_export]
macro_rules! register {
    ($error:ty $(,)?) => {
        impl $crate::Registered for $error {}

        $crate::__submit! {
            $crate::__private::Registration {
                in_link: |link| $crate::__private::finder::<$error>().in_link(link),
                in_anyhow: |error| $crate::__private::finder::<$error>().in_anyhow(error),
            }
        }
    };
}

#[cfg(feature = "std")]
#[doc(hidden)]
#[macro_export]
macro_rules! __submit {
    ($registration:expr) => {
        $crate::__private::inventory::submit!($registration);
    };
}

#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __submit {
    ($registration:expr) => {};
}

/// How to recognise one classified type.
pub struct Registration {
    /// As an error in a chain.
    pub in_link: fn(Link<'_>) -> Option<&dyn Classify>,
    /// As a message or context in `anyhow`.
    #[cfg(feature = "std")]
    pub in_anyhow: fn(&anyhow::Error) -> Option<&dyn Classify>,
}

#[cfg(feature = "std")]
inventory::collect!(Registration);

impl Registration {
    pub(super) const fn of<T: Classify + Error + Send + Sync + 'static>() -> Self {
        Self {
            in_link: |link| finder::<T>().in_link(link),
            #[cfg(feature = "std")]
            in_anyhow: |error| finder::<T>().in_anyhow(error),
        }
    }
}

/// Listed here, and not submitted, so that they work on targets where `inventory` finds nothing.
const BUILT_IN: &[Registration] = &[
    #[cfg(feature = "std")]
    Registration::of::<std::io::Error>(),
    #[cfg(feature = "std")]
    Registration::of::<super::TransientError>(),
    #[cfg(feature = "std")]
    Registration::of::<super::PermanentError>(),
    Registration::of::<crate::error::RetryError>(),
    #[cfg(feature = "http")]
    Registration::of::<super::status_error::StatusError>(),
];

fn registrations() -> impl Iterator<Item = &'static Registration> {
    let listed = BUILT_IN.iter().chain(super::clients::ERROR_TYPES);
    #[cfg(feature = "std")]
    let listed = listed.chain(inventory::iter::<Registration>);
    listed
}

pub(super) fn find(link: Link<'_>) -> Option<&dyn Classify> {
    registrations().find_map(|known| (known.in_link)(link))
}

/// The context or message that `link` stands for. anyhow keeps it at the link's own address, which
/// is the only sign of where in the chain it belongs.
#[cfg(feature = "std")]
pub(super) fn find_context<'a>(
    link: Link<'a>,
    error: &'a anyhow::Error,
) -> Option<&'a dyn Classify> {
    registrations()
        .filter_map(|known| (known.in_anyhow)(error))
        .find(|found| core::ptr::addr_eq(link, *found))
}

/// The lookups that `T`'s traits allow, each falling back to finding nothing.
pub type Finder<T> = Rung<1, Unfindable<T>>;
pub struct Unfindable<T>(PhantomData<T>);

/// The top of the ladder.
pub const fn finder<T>() -> Finder<T> {
    Rung(Unfindable(PhantomData))
}

impl<T: Classify + Error + 'static> Finder<T> {
    pub fn in_link<'a>(&self, link: Link<'a>) -> Option<&'a dyn Classify> {
        Some(pointers::downcast::<T>(link)?)
    }
}

impl<T: Classify + Display + Debug + Send + Sync + 'static> Finder<T> {
    #[cfg(feature = "std")]
    pub fn in_anyhow<'a>(&self, error: &'a anyhow::Error) -> Option<&'a dyn Classify> {
        Some(error.downcast_ref::<T>()?)
    }
}

impl<T> Unfindable<T> {
    pub fn in_link<'a>(&self, _: Link<'a>) -> Option<&'a dyn Classify> {
        None
    }

    #[cfg(feature = "std")]
    pub fn in_anyhow<'a>(&self, _: &'a anyhow::Error) -> Option<&'a dyn Classify> {
        None
    }
}
