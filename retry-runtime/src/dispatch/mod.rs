//! Choices that the macro cannot make, because they depend on types, and the compile errors for
//! when no choice fits.
//!
//! Most use a ladder of [`Rung`]s. Each rung has a method of the same name under different bounds,
//! and dereferences to the rung below, so method lookup picks the highest whose bounds hold. Lookup
//! ignores lifetimes, and in a generic function it sees only the declared bounds.
#![expect(clippy::unused_self, reason = "the receiver's type is what chooses the method")]

pub mod filter;
pub mod inspect;
pub mod outcome;
pub mod replay;
mod trust;
pub mod values;

use core::ops::Deref;

pub struct Rung<const HEIGHT: u8, Below>(pub(crate) Below);

impl<const HEIGHT: u8, Below> Deref for Rung<HEIGHT, Below> {
    type Target = Below;

    #[inline]
    fn deref(&self) -> &Below {
        &self.0
    }
}
