//! The markers in a report of eyre or miette. `wrap_err` hides one from `source()`, and only the
//! report's own `downcast_ref` finds it. This crate cannot name those types, so generated code calls it:
//!
//! ```text
//! let report = if_report(&error).get();
//! inspected.with_markers(report.downcast_ref(), report.downcast_ref())
//! ```

use core::error::Error;
use core::ops::Deref;

use super::inspect::CommonError;
use super::inspected::Inspected;
#[cfg(feature = "std")]
use crate::classify::PermanentError;
use crate::classify::TransientError;
use crate::specialize::Level;

/// Without `std` there are no markers to find.
#[cfg(not(feature = "std"))]
type PermanentError = TransientError;

/// Keeps the call from any other type, whose `downcast_ref` may be something else altogether.
#[inline]
pub fn if_report<E>(error: &E) -> Level<2, Level<1, AnyError<'_, E>>> {
    Level(Level(AnyError(error)))
}

pub struct AnyError<'a, E>(&'a E);

/// A type that is still unknown fits this level, and no method could be called on it.
impl<E: CommonError> Level<2, Level<1, AnyError<'_, E>>> {
    #[inline]
    pub fn get(&self) -> &'static () {
        &()
    }
}

impl<'a, E: Deref<Target: Error> + AsRef<dyn Error + Send + Sync>> Level<1, AnyError<'a, E>> {
    pub fn get(&self) -> &'a E {
        self.0.0
    }
}

impl<E> AnyError<'_, E> {
    #[inline]
    pub fn get(&self) -> &'static () {
        &()
    }
}

/// For a type with no `downcast_ref` of its own, which would win over this.
pub trait NoDowncast {
    #[inline]
    fn downcast_ref<T>(&self) -> Option<&T> {
        None
    }
}

impl<E> NoDowncast for E {}

impl<'a, E, V> Inspected<'a, E, V> {
    #[inline]
    #[cfg_attr(not(feature = "std"), expect(unused_mut, unused_variables))]
    pub fn with_markers(
        mut self,
        permanent: Option<&'a PermanentError>,
        transient: Option<&'a TransientError>,
    ) -> Self {
        #[cfg(feature = "std")]
        if permanent.is_some() || transient.is_some() {
            let chain = self.chain().with_hidden_markers(permanent, transient);
            self.reader.ask_first(chain.verdict());
            self.from_marker = Some(chain);
        }
        self
    }
}
