//! The mistakes with arguments that syntax alone shows.

use proc_macro2::Ident;
use syn::{Error, Result};

use super::mentions::{Change, Mention};
use super::returns::ResultBorrow;
use super::usage::Use;
use super::{Binding, Bindings, Capture, Kind, ScopeFacts, streams};

pub fn check_names(bindings: &Bindings<'_>, facts: ScopeFacts<'_>) -> Result<()> {
    if let Some(name) = facts.attempt_name.filter(|name| bindings.find(name).is_some()) {
        let problem = format!("this would hide the argument `{name}`; choose another name");
        return Err(Error::new(name.span(), problem));
    }
    for name in facts.kept {
        let problem = match bindings.find(name) {
            None => format!("`keep` names an argument, and there is no `{name}`"),
            Some(it) if it.declared_mut.is_some() || streams::may_be_stream(it) => continue,
            Some(binding) if binding.kind == Kind::MutRef => format!(
                "what is changed through `&mut` stays changed anyway; remove `{name}` from `keep`"
            ),
            Some(_) => format!(
                "`{name}` cannot change, so there is nothing to keep; declare it `mut {name}`"
            ),
        };
        return Err(Error::new(name.span(), problem));
    }
    let is_mut_ref = |it: &&Binding<'_>| matches!(it.kind, Kind::MutRef | Kind::WrappedMutRef);
    match bindings.0.iter().find(is_mut_ref).filter(|_| facts.is_concurrent) {
        Some(Binding { name, .. }) => Err(Error::new(
            name.span(),
            format!(
                "`hedge` runs two copies of the body at once, and they cannot share `{name}` through `&mut`; take it by `&`, or remove `hedge`"
            ),
        )),
        None => Ok(()),
    }
}

/// In `retrying!`, `keep` only allows a buffer to grow.
pub fn check_kept_captures(kept: &[Ident], mentions: &[Mention]) -> Result<()> {
    let is_changed = |name: &Ident| {
        mentions.iter().any(|it| it.variable == *name && it.change != Change::Nothing)
    };
    let Some(name) = kept.iter().find(|name| !is_changed(name)) else {
        return Ok(());
    };
    let problem = format!(
        "in `retrying!`, `keep` names a buffer that each attempt may add to, and this code adds nothing to `{name}`; remove it from `keep`"
    );
    Err(Error::new(name.span(), problem))
}

/// Giving up a clone or a loan releases nothing: a channel stays open, and an `Arc` stays shared.
pub fn check_release(binding: &Binding<'_>, used: Use, capture: &Capture) -> Result<()> {
    let is_owned = !matches!(binding.kind, Kind::Copied | Kind::MutRef | Kind::WrappedMutRef);
    let is_original = capture.way.is_none() && capture.field_moves.is_empty();
    let Some(release) = used.release.filter(|_| is_owned && !is_original) else {
        return Ok(());
    };
    let name = if binding.value.is_receiver { "self".into() } else { binding.name.to_string() };
    let (effect, alternative) = if release.is_drop {
        (
            "drop only a copy, and close or release nothing",
            ". If nothing waits for that, remove the `drop`",
        )
    } else {
        ("always find it shared", "")
    };
    let problem = format!(
        "`#[retry]` holds on to `{name}` for the next attempt, so this would {effect}; remove the attribute, \
         put `retrying!(..)` around the part that can be repeated, and do this outside it{alternative}"
    );
    Err(Error::new(release.span, problem))
}

/// The borrow checker refuses to return a `&mut` borrow from a loop, in words that name no fix, so
/// this refuses it first. A body that may only be reading is left to the borrow checker.
pub fn check_borrow_by_result(binding: &Binding<'_>, used: Use) -> Result<()> {
    let uses_whole = used.consumed || used.has_method_called;
    let borrows_mutably = match binding.value.borrowed_by_result {
        None => false,
        Some(ResultBorrow::Mutable) => used.mentioned,
        Some(ResultBorrow::InNamedType) => {
            uses_whole || (used.may_change_field && !used.is_assigned)
        }
        Some(ResultBorrow::Shared) => uses_whole,
    };
    if !borrows_mutably {
        return Ok(());
    }
    let problem = "the result borrows from this `&mut`, and Rust cannot lend it again to another attempt; \
                   in place of the attribute, put `retrying!(..)` around the step that can fail and take the borrow after it, \
                   or retry the caller, which is done with the borrow when it returns";
    Err(Error::new(binding.name.span(), problem))
}
