//! Without `std` there are no guards, so nothing is refused.
#![expect(clippy::unused_self, reason = "the same interface as with `std`")]

use core::marker::PhantomData;

use crate::name::Name;

pub(super) type Place = Option<core::convert::Infallible>;

#[derive(Clone, Copy)]
pub(super) struct Admission;

impl Admission {
    pub const NONE: Self = Self;

    pub fn is_granted(self) -> bool {
        true
    }
}

pub(super) struct Holdings;

impl Holdings {
    pub fn new(_: Admission) -> Self {
        Self
    }

    pub fn spend_token(&mut self) {}
}

#[derive(Clone, Copy)]
pub(super) struct Guards<'a>(PhantomData<&'a ()>);

impl Guards<'_> {
    pub const NONE: Self = Self(PhantomData);

    pub fn is_stopped(&self) -> bool {
        false
    }

    pub fn admit_first(&self) -> Admission {
        Admission
    }

    pub fn admit(&self, _: &mut Holdings) -> bool {
        true
    }

    pub fn has_pacer(&self) -> bool {
        false
    }

    pub fn take_place(&self, _: &mut Place) -> bool {
        true
    }

    pub fn first_attempt_succeeded(&self, _: Admission) {}

    pub fn succeeded(&self, _: &mut Holdings) {}

    pub fn attempt_failed(&self, _: &mut Holdings, _: Name, _: bool) {}

    pub fn count_call(&self, _: &mut Holdings) {}

    pub fn allow_another(&self, _: Option<&Holdings>) -> bool {
        true
    }

    pub fn reserve_token(&self, _: &mut Holdings) -> bool {
        true
    }
}
