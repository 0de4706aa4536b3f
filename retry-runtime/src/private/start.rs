//! Making a call, where this build of the crate can run it.
//!
//! What a build lacks is refused here and not in the macros, which are built with the host's
//! features and cannot know the target's.

use super::outcome::{Outcome, Returns};

/// Whether the user has given `sleep`.
pub struct Sleep<const IS_GIVEN: bool>;

#[diagnostic::on_unimplemented(
    message = "without the `std` feature of retry-runtime there is no timer",
    label = "this would have no way to wait",
    note = "add `sleep = ..`, a function that takes a `Duration`"
)]
pub trait CanWait {}
#[diagnostic::do_not_recommend]
impl CanWait for Sleep<true> {}
#[cfg(feature = "std")]
impl CanWait for Sleep<false> {}

#[diagnostic::on_unimplemented(
    message = "a sync function cannot wait on wasm32-unknown-unknown",
    label = "this would panic at the first retry",
    note = "make the function `async`, or pass `sleep = ..` a way to wait"
)]
pub trait CanBlock {}
#[diagnostic::do_not_recommend]
impl CanBlock for Sleep<true> {}
#[cfg(not(all(feature = "std", target_family = "wasm", target_os = "unknown")))]
impl CanBlock for Sleep<false> {}

#[inline]
pub fn blocking<O: Outcome<P>, P, const HAS_SLEEP: bool>() -> Returns<O, P>
where
    Sleep<HAS_SLEEP>: CanWait + CanBlock,
{
    Returns::NEW
}

#[inline]
pub fn awaiting<O: Outcome<P>, P, const HAS_SLEEP: bool>() -> Returns<O, P>
where
    Sleep<HAS_SLEEP>: CanWait,
{
    Returns::NEW
}

#[cfg(feature = "std")]
#[doc(hidden)]
#[macro_export]
macro_rules! __needs_std {
    ($option:literal) => {};
}

#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __needs_std {
    ($option:literal) => {
        ::core::compile_error!(::core::concat!(
            "`",
            $option,
            "` needs the `std` feature of retry-runtime"
        ));
    };
}
