//! The values of `with`, `breaker`, `budget`, `bulkhead`, `pacer` and `hedge`.

use core::marker::PhantomData;
use core::ops::Deref;

use super::values::Value;

/// `Route` says how the guard is reached, and keeps the impls from overlapping.
#[diagnostic::on_unimplemented(
    message = "expected a `{Guard}`, and this is a `{Self}`",
    label = "expected a `{Guard}`, a pointer to one, or an `Option` of either",
    note = "from a `PerKey`, take one guard with `.get(key)`"
)]
pub trait Reaches<Guard, Route> {
    fn reach(&self) -> Option<&Guard>;
}

pub enum Itself {}
pub struct Pointer<Route>(PhantomData<Route>);
pub struct Optional<Route>(PhantomData<Route>);

#[diagnostic::do_not_recommend]
impl<Guard> Reaches<Guard, Itself> for Guard {
    #[inline]
    fn reach(&self) -> Option<&Guard> {
        Some(self)
    }
}

#[diagnostic::do_not_recommend]
impl<Guard, Route, T: Deref<Target: Reaches<Guard, Route>>> Reaches<Guard, Pointer<Route>> for T {
    #[inline]
    fn reach(&self) -> Option<&Guard> {
        T::Target::reach(self)
    }
}

#[diagnostic::do_not_recommend]
impl<Guard, Route, T: Reaches<Guard, Route>> Reaches<Guard, Optional<Route>> for Option<T> {
    #[inline]
    fn reach(&self) -> Option<&Guard> {
        self.as_ref()?.reach()
    }
}

#[inline]
pub fn guard<Guard, Route>(value: &impl Reaches<Guard, Route>) -> Option<&Guard> {
    value.reach()
}

#[diagnostic::on_unimplemented(
    message = "this gives a `{Self}` of its own to every call, so it would never see another call's failures",
    label = "expected a reference or an `Arc`",
    note = "keep the guard in a `static`, an `Arc` or a field of `self`, and name it here"
)]
pub trait SharedGuard {}
#[diagnostic::do_not_recommend]
impl<T: ?Sized> SharedGuard for &T {}
#[diagnostic::do_not_recommend]
impl<T: SharedGuard> SharedGuard for Option<T> {}
#[cfg(feature = "std")]
#[diagnostic::do_not_recommend]
impl<T> SharedGuard for std::sync::Arc<T> {}
#[cfg(feature = "std")]
#[diagnostic::do_not_recommend]
impl<T> SharedGuard for std::rc::Rc<T> {}

impl<T> Value<&T> {
    #[inline]
    pub fn is_shared(&self)
    where
        T: SharedGuard,
    {
    }
}

/// Only a `static` can be borrowed for ever. rustc quotes the line of the bound that fails.
#[inline]
pub fn is_static<Guard>(guard: Guard) -> Guard
where
    Guard: 'static, // A `const` guard is new on every call, and never trips. Make it a `static`.
{
    guard
}

/// Both `guard` and `is_static`, in one call.
#[inline]
pub fn static_guard<'a, Guard, Route>(value: &'a impl Reaches<Guard, Route>) -> Option<&'a Guard>
where
    &'a Guard: 'static, // A `const` guard is new on every call, and never trips. Make it a `static`.
{
    value.reach()
}
