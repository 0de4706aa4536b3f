//! The text of an error, if its type has one.

use core::fmt::Display;
use core::ops::Deref;

/// Used as `Text(&error).shown()`. Method lookup falls to `NoText` for a type that is not `Display`.
pub struct Text<'a, E>(pub &'a E);

pub struct NoText;

impl<'a, E: Display> Text<'a, E> {
    #[inline]
    pub fn shown(&self) -> Option<&'a dyn Display> {
        Some(self.0)
    }
}

impl<E> Deref for Text<'_, E> {
    type Target = NoText;

    fn deref(&self) -> &NoText {
        &NoText
    }
}

impl NoText {
    pub fn shown(&self) -> Option<&'static dyn Display> {
        None
    }
}

/// The text for `log_error`, which needs one.
#[inline]
pub fn logged<E: Display>(error: &E, is_wanted: bool) -> Option<&dyn Display> {
    is_wanted.then_some(error)
}
