//! Choosing by type, where the macros cannot: autoderef specialization.
//!
//! Each level has a method of the same name under different bounds, and dereferences to the level
//! below, so method lookup picks the highest whose bounds hold. Lookup ignores lifetimes, and in a
//! generic function it sees only the declared bounds.

use core::ops::Deref;

pub struct Level<const HEIGHT: u8, Below>(pub(crate) Below);

impl<const HEIGHT: u8, Below> Deref for Level<HEIGHT, Below> {
    type Target = Below;

    #[inline]
    fn deref(&self) -> &Below {
        &self.0
    }
}

/// Declares a type for each level, from the top. The compiler then tries each impl once, and not at
/// every height, which matters for the choices that are made in every retried function.
macro_rules! levels {
    ($parameters:tt $bottom:ident) => {};
    ([$($parameter:tt),*] $level:ident, $below:ident $(, $lower:ident)*) => {
        pub struct $level<$($parameter),*>($below<$($parameter),*>);

        impl<$($parameter),*> core::ops::Deref for $level<$($parameter),*> {
            type Target = $below<$($parameter),*>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        levels!([$($parameter),*] $below $(, $lower)*);
    };
}

pub(crate) use levels;
