//! How each variable is given to one run of a scope: the body, or a hook.

use proc_macro2::{Group, Ident, Span, TokenStream};
use syn::{Expr, Pat, Result};

use super::lending::Lending;
use super::streams::Check;
use super::usage::{FieldMove, Use};
use super::{Binding, Bindings, Kind, Usage, refusals};
use crate::tokens::any_word;

/// What the function and its options say about a scope.
#[derive(Clone, Copy, Default)]
pub struct ScopeFacts<'a> {
    /// The names in `keep`.
    pub kept: &'a [Ident],
    /// The name in `attempt`.
    pub attempt_name: Option<&'a Ident>,
    /// A schedule's expression, which may borrow an argument for the whole call.
    pub computed_schedule: Option<&'a Expr>,
    /// Whether this scope is an `async` block. A hook can be sync in an async function.
    pub is_async: bool,
    pub result_borrows: bool,
    /// Whether two runs of it can overlap, which rules out unique borrows.
    pub is_concurrent: bool,
}

/// The default has no variables to hand over: the scope borrows what it uses, as any closure does.
#[derive(Default)]
pub struct Opening {
    pub handovers: Vec<Handover>,
}

pub struct Handover {
    pub name: Ident,
    pub attributes: TokenStream,
    /// How the scope gets a variable of its own, if it does.
    pub way: Option<Way>,
    /// The user's own `mut`, which moves to that variable.
    pub declared_mut: Option<Span>,
    pub hold: Option<Hold>,
    pub stream_check: Option<Check>,
    pub field_moves: Vec<FieldMove>,
}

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

/// What an `async` block captures by a unique borrow. Left alone, it holds a shared borrow of what
/// it only reads, and that is not `Send` for a type that is `Send` but not `Sync`.
#[derive(Clone, Copy)]
pub enum Hold {
    Variable,
    Target,
}

impl Opening {
    pub fn of_attempt(
        body: &Group,
        bindings: &mut Bindings<'_>,
        facts: ScopeFacts<'_>,
    ) -> Result<Self> {
        refusals::check_names(bindings, facts)?;
        let usage = Usage::of_block(body, &bindings.0);
        let mut opening = Self::default();
        for binding in &mut bindings.0 {
            let used = usage.of(&binding.name);
            refusals::check_loan_to_result(binding, used)?;
            if used.consumed {
                binding.source.note_type_arguments_in(body);
            }
            // One that the body never names may already have been moved, by code before the block.
            let name = binding.name.clone();
            let is_named = || used.mentioned || any_word(body, &|word| *word == name);
            let is_kept = facts.kept.contains(&name);
            let way = if is_kept {
                kept_way(binding, used)
            } else if used.consumed || (binding.declared_mut.is_some() && is_named()) {
                own_way(binding, used, !facts.is_concurrent)
            } else {
                let may_be_consumed = may_be_consumed_by_method(binding, used, facts);
                (may_be_consumed && binding.make_mutable()).then_some(Way::ReplayedOrLent)
            };
            opening.add(Handover {
                declared_mut: binding.declared_mut,
                stream_check: Check::of(binding, used).filter(|_| !is_kept && is_named()),
                ..Handover::new(binding, way, &usage, facts)
            });
        }
        Ok(opening)
    }

    /// The hook that `runs_last` may use the arguments up.
    pub fn of_hook(
        parameters: &[Pat],
        body: &Expr,
        runs_last: bool,
        bindings: &mut Bindings<'_>,
        facts: ScopeFacts<'_>,
    ) -> Self {
        let usage = Usage::of_closure(parameters, body, &bindings.0);
        let mut opening = Self::default();
        for binding in &mut bindings.0 {
            let used = usage.of(&binding.name);
            let way = if runs_last || !used.consumed || binding.kind == Kind::Copied {
                None
            } else if facts.kept.contains(&binding.name) {
                kept_way(binding, used)
            } else {
                // A `mut` added for a hook's sake would let the body change the variable too.
                let may_add_mut = binding.is_mutable() || binding.kind == Kind::WrappedUnique;
                own_way(binding, used, may_add_mut)
            };
            let mut handover = Handover::new(binding, way, &usage, facts);
            if runs_last {
                handover.field_moves.clear();
            }
            opening.add(handover);
        }
        opening
    }

    fn add(&mut self, handover: Handover) {
        let Handover { way, hold, stream_check, field_moves, .. } = &handover;
        if way.is_some() || hold.is_some() || stream_check.is_some() || !field_moves.is_empty() {
            self.handovers.push(handover);
        }
    }
}

impl Handover {
    fn new(binding: &Binding<'_>, way: Option<Way>, usage: &Usage, facts: ScopeFacts<'_>) -> Self {
        let is_shared = matches!(way, None | Some(Way::Replayed { is_unique: false, .. }));
        let is_held = is_shared && usage.of(&binding.name).mentioned;
        Self {
            name: binding.name.clone(),
            attributes: binding.attributes.clone(),
            declared_mut: None,
            hold: is_held.then(|| hold(binding, facts)).flatten(),
            stream_check: None,
            field_moves: if way.is_none() { usage.field_moves(&binding.name) } else { Vec::new() },
            way,
        }
    }
}

/// For a variable that the scope consumes, or that must start afresh.
fn own_way(binding: &mut Binding<'_>, used: Use, may_be_unique: bool) -> Option<Way> {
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
    Some(match loanable.filter(|_| !is_mut).and_then(Lending::of) {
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
fn kept_way(binding: &mut Binding<'_>, used: Use) -> Option<Way> {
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
fn may_be_consumed_by_method(binding: &Binding<'_>, used: Use, facts: ScopeFacts<'_>) -> bool {
    let loan_may_harm = used.may_change_field || (facts.is_async && used.may_outlast_await);
    binding.source.is_receiver
        && binding.kind == Kind::Other
        && used.has_method_called
        && !(loan_may_harm || facts.is_concurrent)
}

fn hold(binding: &Binding<'_>, facts: ScopeFacts<'_>) -> Option<Hold> {
    let is_lent_to_schedule = || {
        (facts.computed_schedule)
            .is_some_and(|schedule| any_word(schedule, &|word| *word == binding.name))
    };
    if !facts.is_async || facts.is_concurrent || binding.source.is_sync() || is_lent_to_schedule() {
        return None;
    }
    match binding.kind {
        Kind::Unique => (!facts.result_borrows).then_some(Hold::Target),
        _ => Some(Hold::Variable),
    }
}
