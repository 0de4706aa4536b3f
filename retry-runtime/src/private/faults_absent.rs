//! The macros are built once for the whole build, and so write their code for faults if any user
//! of this crate has `test-util`, as a build script may. Here that code comes to nothing.

use super::outcome::Returns;

pub struct NoFaults;

impl<O, P> Returns<O, P> {
    #[inline]
    pub fn or_fault<Call>(self, ran: Option<O>, _: &Call, _: ((), ())) -> Option<O> {
        ran
    }

    #[inline]
    #[expect(
        clippy::extra_unused_type_parameters,
        reason = "the same interface as with `test-util`"
    )]
    pub fn error_type<Written>(self) -> NoFaults {
        NoFaults
    }

    #[inline]
    pub fn inferred_error_type(self) -> NoFaults {
        NoFaults
    }
}

impl NoFaults {
    #[inline]
    pub fn supplier(self) {}

    #[inline]
    pub fn converter(self) {}
}
