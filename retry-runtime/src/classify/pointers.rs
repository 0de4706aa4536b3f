//! Seeing through boxes, `Arc`s and `anyhow`, each of which hides the type of what it holds.

use core::error::Error;
#[cfg(feature = "std")]
use std::{boxed::Box, sync::Arc};

use super::{Classify, Link, Registered, Verdict};

/// A `#[source]` field of type `Box<T>` or `Arc<T>` is a link of the pointer's type.
pub(super) fn downcast<T: Error + 'static>(link: Link<'_>) -> Option<&T> {
    let found = link.downcast_ref::<T>();
    #[cfg(feature = "std")]
    let found = found
        .or_else(|| link.downcast_ref::<Box<T>>().map(Box::as_ref))
        .or_else(|| link.downcast_ref::<Arc<T>>().map(Arc::as_ref));
    found
}

/// Replaces a link that stands for a `dyn Error` with that error.
#[cfg(feature = "std")]
pub(super) fn unwrap_erased<'a>(link: Link<'a>, anyhow: Option<&'a anyhow::Error>) -> Link<'a> {
    if let Some(shared) = link.downcast_ref::<Arc<dyn Error + Send + Sync>>() {
        return shared.as_ref();
    }
    // anyhow wraps a boxed root in a private type, which lies at the box's own address.
    match anyhow.and_then(anyhow::Error::downcast_ref::<Box<dyn Error + Send + Sync>>) {
        Some(root)
            if core::ptr::addr_eq(link, root)
                && root.source().map(address) == link.source().map(address) =>
        {
            root.as_ref()
        }
        _ => link,
    }
}

#[cfg(feature = "std")]
fn address(link: Link<'_>) -> *const () {
    core::ptr::from_ref(link).cast()
}

macro_rules! classify_through {
    ($pointer:ty) => {
        impl<T: Classify + ?Sized> Registered for $pointer {}

        impl<T: Classify + ?Sized> Classify for $pointer {
            fn classify(&self) -> Verdict {
                T::classify(self)
            }

            fn wrapped(&self) -> Option<Link<'_>> {
                T::wrapped(self)
            }

            fn seals_causes(&self) -> bool {
                T::seals_causes(self)
            }

            #[cfg(feature = "std")]
            fn as_anyhow(&self) -> Option<&anyhow::Error> {
                T::as_anyhow(self)
            }
        }
    };
}

classify_through!(&T);
#[cfg(feature = "std")]
classify_through!(Box<T>);
#[cfg(feature = "std")]
classify_through!(Arc<T>);

#[cfg(feature = "std")]
impl Registered for anyhow::Error {}

/// The verdict on the whole chain, context included.
#[cfg(feature = "std")]
impl Classify for anyhow::Error {
    fn classify(&self) -> Verdict {
        super::Chain::headed_by(&Undecided(self), self.wrapped()).verdict()
    }

    fn wrapped(&self) -> Option<Link<'_>> {
        Some(self.as_ref())
    }

    fn as_anyhow(&self) -> Option<&anyhow::Error> {
        Some(self)
    }
}

/// Heads the walk of an `anyhow::Error` without asking it for the verdict being worked out.
#[cfg(feature = "std")]
struct Undecided<'a>(&'a anyhow::Error);

#[cfg(feature = "std")]
impl Registered for Undecided<'_> {}

#[cfg(feature = "std")]
impl Classify for Undecided<'_> {
    fn classify(&self) -> Verdict {
        Verdict::unknown()
    }

    fn as_anyhow(&self) -> Option<&anyhow::Error> {
        Some(self.0)
    }
}
