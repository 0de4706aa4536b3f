//! Choosing by type, where the macros cannot.

use core::ops::Deref;

/// One step of a ladder. Each rung has a method of the same name under different bounds, and
/// dereferences to the rung below, so method lookup picks the highest whose bounds hold. Lookup
/// ignores lifetimes, and in a generic function it sees only the declared bounds.
pub struct Rung<const HEIGHT: u8, Below>(pub(crate) Below);

impl<const HEIGHT: u8, Below> Deref for Rung<HEIGHT, Below> {
    type Target = Below;

    #[inline]
    fn deref(&self) -> &Below {
        &self.0
    }
}
