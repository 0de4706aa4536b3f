//! Without `std` there are no guards, so nothing is refused.
#![expect(
    clippy::unused_self,
    clippy::unnecessary_wraps,
    reason = "the same interface as with `std`"
)]

use core::marker::PhantomData;

use crate::site::Name;

pub(super) struct Place;

pub(super) struct Token;

impl Token {
    pub const NONE: Self = Self;

    pub fn spend(&mut self) {}
}

#[derive(Default)]
pub(crate) struct Guards<'a>(PhantomData<&'a mut ()>);

impl Guards<'_> {
    pub(super) fn admit(&mut self) -> bool {
        true
    }

    pub(super) fn take_place(&self) -> Option<Place> {
        Some(Place)
    }

    pub(super) fn hear_success(&mut self) {}

    pub(super) fn hear_attempt(&mut self, _: Name, _: bool) {}

    pub(super) fn report(&mut self) {}

    pub(super) fn allow_retry(&self) -> bool {
        true
    }

    pub(super) fn reserve(&self, _: &mut Token) -> bool {
        true
    }
}
