//! Seeing through boxes and `Arc`s, which hide the type of what they hold.

use core::any::Any;
use core::error::Error;
#[cfg(feature = "std")]
use std::{boxed::Box, sync::Arc};

use super::{Chain, Classify, Link, Registered, Verdict};
#[cfg(feature = "std")]
use super::{PermanentError, TransientError, stand_in::StandIn};
use crate::error::RetryErrorStandIn;

/// A `#[source]` field of type `Box<T>` or `Arc<T>` is a link of the pointer's type.
pub(super) fn downcast<T: Error + 'static>(link: Link<'_>) -> Option<&T> {
    let found = link.downcast_ref::<T>();
    #[cfg(feature = "std")]
    let found = found
        .or_else(|| link.downcast_ref::<Box<T>>().map(Box::as_ref))
        .or_else(|| link.downcast_ref::<Arc<T>>().map(Arc::as_ref));
    found
}

/// The error that a shared pointer or a stand-in stands for, or else the link itself.
pub(super) fn stood_for(link: Link<'_>) -> Link<'_> {
    #[cfg(feature = "std")]
    if let Some(shared) = link.downcast_ref::<Arc<dyn Error + Send + Sync>>() {
        return stood_for(shared.as_ref());
    } else if let Some(StandIn(marker)) = link.downcast_ref::<StandIn<PermanentError>>() {
        return marker;
    } else if let Some(StandIn(marker)) = link.downcast_ref::<StandIn<TransientError>>() {
        return marker;
    }
    link.downcast_ref::<RetryErrorStandIn>().map_or(link, |stand_in| &stand_in.0)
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

            fn own_verdict(&self) -> Verdict {
                T::own_verdict(self)
            }

            fn contents<'a>(&'a self, visit: &mut dyn FnMut(Chain<'a>)) {
                T::contents(self, visit);
            }

            fn seals_causes(&self) -> bool {
                T::seals_causes(self)
            }

            fn as_any(&self) -> Option<&dyn Any> {
                T::as_any(self)
            }
        }
    };
}

classify_through!(&T);
#[cfg(feature = "std")]
classify_through!(Box<T>);
#[cfg(feature = "std")]
classify_through!(Arc<T>);
