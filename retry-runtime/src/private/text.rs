//! The text of an error, if its type has one.

use core::fmt::Display;
use core::ops::Deref;

use crate::engine::Call;

/// Used as `Text(&error).keep_in(call)`. Method lookup falls to `NoText` for a type that is not `Display`.
pub struct Text<'a, E>(pub &'a E);

pub struct NoText;

impl<E: Display> Text<'_, E> {
    #[inline]
    pub fn keep_in(&self, call: &mut Call<'_>) {
        call.keep_text(Some(self.0));
    }
}

impl<E> Deref for Text<'_, E> {
    type Target = NoText;

    fn deref(&self) -> &NoText {
        &NoText
    }
}

impl NoText {
    pub fn keep_in(&self, _: &mut Call<'_>) {}
}

/// The text for `log_error`, which needs one.
#[inline]
pub fn logged<E: Display>(error: &E, is_wanted: bool) -> Option<&dyn Display> {
    is_wanted.then_some(error)
}
