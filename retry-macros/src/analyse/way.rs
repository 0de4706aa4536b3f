//! How a scope gets a variable of its own.

use super::lending::Lending;
use super::usage::Use;
use super::{Binding, Kind, ScopeFacts};

pub enum Way {
    Copied,
    Reborrowed,
    /// Reborrowed, cloned, lent or refused, as its type decides.
    Replayed {
        lending: Option<Lending>,
        /// Whether the original can be borrowed with `&mut`.
        is_unique: bool,
        could_be_kept: bool,
    },
    /// Where a shared reference is known to do, or, for a `self` that a method may consume, might.
    ReplayedOrLent,
    /// Where a unique reference is known to do, as for an `FnMut`.
    ReplayedOrLentUniquely,
    /// For a generic argument that is kept, and yet passed by value.
    LentUniquely,
}

/// For a variable that the scope consumes, or that must start afresh.
pub fn own_way(binding: &mut Binding<'_>, used: Use, may_be_unique: bool) -> Option<Way> {
    let is_mut = binding.declared_mut.is_some();
    if is_mut {
        // The user's `mut` moves to the new variable, and the one left here is the macro's.
        binding.make_mutable();
    }
    if matches!(binding.kind, Kind::Copied | Kind::Unique) {
        let is_unique = binding.kind == Kind::Unique;
        return if is_unique { Some(Way::Reborrowed) } else { is_mut.then_some(Way::Copied) };
    }
    let loanable = binding.source.loanable();
    let is_fn_mut = loanable.is_some_and(|written| written.has_bound(&["FnMut", "AsyncFnMut"]));
    let is_callback = match (is_mut, used.consumed) {
        (true, false) => is_fn_mut || used.is_called,
        (true, true) => is_fn_mut,
        // Through `&mut`, it could be called without the `mut` that rustc asks for.
        (false, _) => is_fn_mut && !used.is_called,
    };
    let is_unique = may_be_unique && binding.make_mutable();
    if is_callback && is_unique && !used.is_assigned {
        return Some(Way::ReplayedOrLentUniquely);
    }
    let lendable = loanable.filter(|written| !is_mut && written.conversion_target().is_none());
    Some(match lendable.and_then(Lending::of) {
        Some(Lending { bounds, prefers_unique, .. }) if bounds.is_empty() && is_unique => {
            if prefers_unique {
                Way::ReplayedOrLentUniquely
            } else {
                Way::ReplayedOrLent
            }
        }
        lending => {
            let could_be_kept = is_mut && is_unique && (!used.consumed || loanable.is_some());
            Way::Replayed { lending, is_unique, could_be_kept }
        }
    })
}

/// A kept variable is used in place, unless that would move it.
pub fn kept_way(binding: &mut Binding<'_>, used: Use) -> Option<Way> {
    if !used.consumed || used.is_assigned {
        return None;
    }
    if binding.kind == Kind::Unique || binding.declared_mut.is_none() {
        return own_way(binding, used, true);
    }
    let written = binding.source.loanable()?;
    (!written.has_bound(&["Copy"])).then_some(Way::LentUniquely)
}

/// A function takes `self` by value in order to consume it, so if nothing else does, a method that
/// is called on it probably will. If it is not `Clone` it is lent, so that must do no harm: a shared
/// reference changes no field, and may not be `Send`.
pub fn may_be_consumed_by_method(binding: &Binding<'_>, used: Use, facts: ScopeFacts<'_>) -> bool {
    let loan_may_harm = used.may_change_field || (facts.is_async && used.may_outlast_await);
    binding.source.is_receiver
        && binding.kind == Kind::Other
        && used.has_method_called
        && !(loan_may_harm || facts.is_concurrent)
}
