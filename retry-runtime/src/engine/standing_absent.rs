//! Without `std` there are no guards, so nothing is refused.
#![expect(
    clippy::unused_self,
    clippy::unnecessary_wraps,
    reason = "the same interface as with `std`"
)]

use core::marker::PhantomData;

use crate::site::Name;

pub(super) struct Place;

pub(super) struct Holdings;

impl Holdings {
    pub const NONE: Self = Self;

    pub fn spend_token(&mut self) {}
}

#[derive(Default)]
pub(crate) struct Guards<'a>(PhantomData<&'a mut ()>);

impl Guards<'_> {
    pub(super) fn admit(&mut self, _: Option<&mut Holdings>) -> bool {
        true
    }

    pub(super) fn take_place(&self) -> Option<Place> {
        Some(Place)
    }

    pub(super) fn hear_success(&self, _: Option<&mut Holdings>) {}

    pub(super) fn hear_attempt(&self, _: &mut Holdings, _: Name, _: bool) {}

    pub(super) fn report(&self, _: &mut Holdings) {}

    pub(super) fn allow_more(&self, _: Option<&Holdings>) -> bool {
        true
    }

    pub(super) fn reserve_token(&self, _: &mut Holdings) -> bool {
        true
    }
}
