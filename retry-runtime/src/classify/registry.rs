//! Finding the verdict of an error whose type has been erased.
#![cfg_attr(
    feature = "std",
    expect(clippy::unused_self, reason = "the receiver's type is what chooses the method")
)]

use core::any::Any;
use core::error::Error;
#[cfg(feature = "std")]
use std::{
    boxed::Box,
    fmt::{Debug, Display},
    marker::PhantomData,
};

use super::{Chain, Classify, Link, Verdict, pointers};
#[cfg(feature = "std")]
use super::{
    Foreign,
    context::{self, Depth},
};
#[cfg(feature = "std")]
use crate::specialize::Level;

type InLink = fn(Link<'_>) -> Option<&dyn Classify>;
#[cfg(feature = "std")]
type InAnyhow = fn(&anyhow::Error) -> Option<(Depth, Chain<'_>)>;

/// How to recognise one type.
pub struct Registration {
    /// As an error in a chain.
    in_link: InLink,
    /// As a message or context in `anyhow`.
    #[cfg(feature = "std")]
    in_anyhow: InAnyhow,
    /// As the type that a type parameter stands for.
    in_any: fn(&dyn Any) -> Option<Chain<'_>>,
    /// A user's rule for another crate's type, which says nothing of any other link.
    #[cfg(feature = "std")]
    rule: fn(Link<'_>) -> Option<Verdict>,
}

#[cfg(feature = "std")]
inventory::collect!(Registration);

impl Registration {
    pub(super) const fn of<T: Classify + Error + Send + Sync + 'static>() -> Self {
        Self {
            in_link: |link| Some(pointers::downcast::<T>(link)?),
            #[cfg(feature = "std")]
            in_anyhow: |error| Self::finder::<T>().in_anyhow(error),
            in_any: |error| Some(Chain::of_classified(error.downcast_ref::<T>()?)),
            #[cfg(feature = "std")]
            rule: |_| None,
        }
    }
}

#[cfg(feature = "std")]
impl Registration {
    /// The lookups come from [`Self::finder`], which chooses them only where `T` is a known type.
    pub const fn classified<T: Classify + 'static>(in_link: InLink, in_anyhow: InAnyhow) -> Self {
        Self {
            in_link,
            in_anyhow,
            in_any: |error| Some(Chain::headed_by(error.downcast_ref::<T>()?, None)),
            rule: |_| None,
        }
    }

    /// For a type with a ruling from `register!`.
    pub const fn foreign<T: Foreign<Tag>, Tag>() -> Self {
        Self {
            in_link: |_| None,
            in_anyhow: |error| {
                let (depth, found) = context::find::<T>(error)?;
                Some((depth, Chain::starting_at(Some(found))))
            },
            in_any: |error| Some(Chain::starting_at(Some(error.downcast_ref::<T>()?))),
            rule: |link| pointers::downcast(link).map(T::verdict),
        }
    }

    /// The lookups that `T`'s traits allow, each falling back to finding nothing.
    pub const fn finder<T>() -> Level<1, Unfindable<T>> {
        Level(Unfindable(PhantomData))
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
    #[cfg(feature = "http")]
    Registration::of::<super::write_error::WriteError>(),
];

fn registrations() -> impl Iterator<Item = &'static Registration> {
    let listed = BUILT_IN.iter().chain(super::clients::ERROR_TYPES);
    #[cfg(feature = "std")]
    let listed = listed.chain(inventory::iter::<Registration>);
    listed
}

pub(super) fn classifier(link: Link<'_>) -> Option<&dyn Classify> {
    registrations().find_map(|known| (known.in_link)(link))
}

/// What the users' rules say of a link. They come in no fixed order, so the most cautious one counts.
#[cfg(feature = "std")]
pub(super) fn ruling(link: Link<'_>) -> Verdict {
    inventory::iter::<Registration>()
        .filter_map(|known| (known.rule)(link))
        .min_by_key(|said| (said.is_unknown(), !said.is_permanent(), said.is_not_applied()))
        .unwrap_or(Verdict::unknown())
}

#[cfg(not(feature = "std"))]
pub(super) fn ruling(_: Link<'_>) -> Verdict {
    Verdict::unknown()
}

/// The outermost value of each known type that `error` holds.
#[cfg(feature = "std")]
pub(super) fn in_anyhow(error: &anyhow::Error) -> impl Iterator<Item = (Depth, Chain<'_>)> {
    registrations().filter_map(|known| (known.in_anyhow)(error))
}

impl<'a> Chain<'a> {
    /// For an error of which a generic function knows only that it is `'static`.
    pub(crate) fn of_any(error: &'a dyn Any) -> Option<Self> {
        #[cfg(feature = "std")]
        if let Some(error) = error.downcast_ref::<anyhow::Error>() {
            return Some(Self::headed_by(error, None));
        } else if let Some(boxed) = error.downcast_ref::<Box<dyn Error + Send + Sync>>() {
            return Some(Self::starting_at(Some(boxed.as_ref())));
        } else if let Some(boxed) = error.downcast_ref::<Box<dyn Error>>() {
            return Some(Self::starting_at(Some(boxed.as_ref())));
        }
        registrations().find_map(|known| (known.in_any)(error))
    }
}

#[cfg(feature = "std")]
pub struct Unfindable<T>(PhantomData<T>);

#[cfg(feature = "std")]
impl<T: Classify + Error + 'static> Level<1, Unfindable<T>> {
    pub fn in_link<'a>(&self, link: Link<'a>) -> Option<&'a dyn Classify> {
        Some(pointers::downcast::<T>(link)?)
    }
}

#[cfg(feature = "std")]
impl<T: Classify + Display + Debug + Send + Sync + 'static> Level<1, Unfindable<T>> {
    pub fn in_anyhow<'a>(&self, error: &'a anyhow::Error) -> Option<(Depth, Chain<'a>)> {
        let (depth, found) = context::find::<T>(error)?;
        Some((depth, Chain::headed_by(found, None)))
    }
}

#[cfg(feature = "std")]
impl<T> Unfindable<T> {
    pub fn in_link<'a>(&self, _: Link<'a>) -> Option<&'a dyn Classify> {
        None
    }

    pub fn in_anyhow<'a>(&self, _: &'a anyhow::Error) -> Option<(Depth, Chain<'a>)> {
        None
    }
}
