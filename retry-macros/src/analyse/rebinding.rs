//! The `let name = ..;` that gives a scope its own variable in place of an argument.

use super::lending::Lending;
use super::usage::Use;
use super::{Binding, Kind, ScopeFacts};

pub enum Rebinding {
    /// `name`
    Copied,
    /// `&mut *name`
    Reborrowed,
    /// Reborrowed, cloned, lent or refused: rustc chooses by its type.
    ByType {
        /// The bounds that a reference must meet to be lent in its place.
        lending: Option<Lending>,
        can_borrow_mut: bool,
        /// Whether a refusal should suggest `keep`.
        could_be_kept: bool,
    },
    /// A clone if it is `Clone`, and otherwise `&name`.
    ClonedOrLent,
    /// A clone if it is `Clone`, and otherwise `&mut name`, as for an `FnMut`.
    ClonedOrLentMutably,
    /// `&mut name`, for a generic argument that is kept, and yet passed on by value.
    LentMutably,
}

/// For a variable that the scope consumes, or that must start afresh.
pub fn fresh(binding: &mut Binding<'_>, used: Use, may_add_mut: bool) -> Option<Rebinding> {
    let is_mut = binding.declared_mut.is_some();
    if is_mut {
        // The user's `mut` moves to the new variable, and the one left here is the macro's.
        binding.make_mutable();
    }
    if matches!(binding.kind, Kind::Copied | Kind::MutRef) {
        let is_mut_ref = binding.kind == Kind::MutRef;
        return if is_mut_ref {
            Some(Rebinding::Reborrowed)
        } else {
            is_mut.then_some(Rebinding::Copied)
        };
    }
    let lendable_type = binding.value.lendable_type();
    let is_fn_mut =
        lendable_type.is_some_and(|written| written.has_bound(&["FnMut", "AsyncFnMut"]));
    let is_callback = match (is_mut, used.consumed) {
        (true, false) => is_fn_mut || used.is_called,
        (true, true) => is_fn_mut,
        // Through `&mut`, it could be called without the `mut` that rustc asks for.
        (false, _) => is_fn_mut && !used.is_called,
    };
    let can_borrow_mut = may_add_mut && binding.make_mutable();
    if is_callback && can_borrow_mut && !used.is_assigned {
        return Some(Rebinding::ClonedOrLentMutably);
    }
    let lendable = lendable_type.filter(|written| !is_mut && written.conversion_target().is_none());
    Some(match lendable.and_then(Lending::of) {
        Some(Lending { bounds, prefers_mut, .. }) if bounds.is_empty() && can_borrow_mut => {
            if prefers_mut {
                Rebinding::ClonedOrLentMutably
            } else {
                Rebinding::ClonedOrLent
            }
        }
        lending => {
            let could_be_kept =
                is_mut && can_borrow_mut && (!used.consumed || lendable_type.is_some());
            Rebinding::ByType { lending, can_borrow_mut, could_be_kept }
        }
    })
}

/// A kept variable is used in place, unless that would move it.
pub fn kept(binding: &mut Binding<'_>, used: Use) -> Option<Rebinding> {
    if !used.consumed || used.is_assigned {
        return None;
    }
    if binding.kind == Kind::MutRef || binding.declared_mut.is_none() {
        return fresh(binding, used, true);
    }
    let written = binding.value.lendable_type()?;
    (!written.has_bound(&["Copy"])).then_some(Rebinding::LentMutably)
}

/// Whether a by-value `self` that has a method called on it is given `ClonedOrLent`, in case that
/// method takes `self`. Not where the `&self` would break the body: it cannot change a field, and
/// may not be `Send` across an `.await`.
pub fn may_be_consumed_by_method(binding: &Binding<'_>, used: Use, facts: ScopeFacts<'_>) -> bool {
    let loan_may_harm = used.may_change_field || (facts.is_async && used.may_outlast_await);
    binding.value.is_receiver
        && binding.kind == Kind::Other
        && used.has_method_called
        && !(loan_may_harm || facts.is_concurrent)
}
