//! Without `std` there are no thread-locals, so every call takes itself to be the outermost.
#![expect(clippy::unused_self, reason = "the same interface as with `std`")]

use crate::clock::Moment;
use crate::site::Site;

#[derive(Default)]
pub(crate) struct Notes {
    pub may_have_applied: bool,
}

impl Notes {
    pub fn update(&mut self, _: Self) {}

    pub fn hold_back(&mut self) {}

    pub fn release_all(&mut self) {}
}

pub(crate) struct Scope;

impl Scope {
    #[inline]
    pub fn enter() -> Self {
        Self
    }

    #[inline]
    pub fn leave(self) -> bool {
        false
    }
}

pub(crate) fn has_notes() -> bool {
    false
}

pub(crate) fn collect() -> Option<Notes> {
    None
}

pub(crate) fn lend(_: &mut Notes) {}

pub(crate) fn note_applied() {}

pub(crate) fn note_applied_from_body() {}

pub(crate) fn note_ran_out(_: &Site) {}

pub(crate) fn release(_: Site) {}

pub(crate) fn is_held_back(_: &Site) -> bool {
    false
}

pub(crate) fn limit() -> Moment {
    Moment::NEVER
}
