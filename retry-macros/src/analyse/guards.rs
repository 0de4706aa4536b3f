//! How a call holds on to a guard, which is fixed as the call begins.

use super::{Bindings, Kind, Usage};
use crate::parse::{Guard, place_root};
use crate::tokens::names_a_constant;

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Access {
    /// Free, and possible where nothing can change or move the guard during the call.
    Borrowed,
    /// A clone, which shares the guard's state and leaves `&mut self` to the body.
    Cloned,
}

impl Access {
    pub fn of(guard: &Guard, bindings: &Bindings<'_>, may_borrow_options: bool) -> Self {
        let Guard::Shared(written) = guard else { return Self::Borrowed };
        let is_static = place_root(written).is_some_and(|root| names_a_constant(&root.path));
        let is_steady = || {
            let usage = Usage::of_expression(written, &bindings.0);
            let mut mentioned = bindings.0.iter().filter(|it| usage.of(&it.name).mentioned);
            mentioned.all(|it| it.kind == Kind::Copied && it.declared_mut.is_none())
        };
        if is_static || (may_borrow_options && is_steady()) { Self::Borrowed } else { Self::Cloned }
    }
}
