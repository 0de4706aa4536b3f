//! Choosing by type, where the macros cannot: autoderef specialisation.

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

/// Declares a ladder with a type for each rung, from the top. The compiler then tries each impl once,
/// and not at every height, which matters for those that are climbed in every retried function.
macro_rules! ladder {
    ($parameters:tt $bottom:ident) => {};
    ([$($parameter:tt),*] $rung:ident, $below:ident $(, $lower:ident)*) => {
        pub struct $rung<$($parameter),*>($below<$($parameter),*>);

        impl<$($parameter),*> core::ops::Deref for $rung<$($parameter),*> {
            type Target = $below<$($parameter),*>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        ladder!([$($parameter),*] $below $(, $lower)*);
    };
}

pub(crate) use ladder;
