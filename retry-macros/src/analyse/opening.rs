//! How each variable is given to one run of a scope: the body, or a hook.

use proc_macro2::{Group, Ident, Span, TokenStream};
use syn::{Error, Expr, Pat, Result};

use super::{Binding, Bindings, Kind, Usage};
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
    pub way: Way,
    /// The user's own `mut`, which moves to the new variable.
    pub declared_mut: Option<Span>,
    pub attributes: TokenStream,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Way {
    Copied,
    Reborrowed,
    Lent,
    Cloned,
    ReborrowedOrCloned,
    /// Not rebound, but captured by a unique borrow.
    HeldUniquely,
    /// Likewise, for what it points to.
    TargetHeldUniquely,
}

impl Opening {
    pub fn of_attempt(
        body: &Group,
        bindings: &mut Bindings<'_>,
        facts: ScopeFacts<'_>,
    ) -> Result<Self> {
        check_names(bindings, facts)?;
        let usage = Usage::of_block(body, &bindings.0);
        let handovers = bindings.0.iter_mut().filter_map(|binding| {
            // One that the body never names may already have been moved, by code before the block.
            let is_named = || any_word(body, &|word| *word == binding.name);
            let declared_mut = binding.declared_mut;
            let needs_own =
                usage.of(&binding.name).consumed || (declared_mut.is_some() && is_named());
            handover(binding, needs_own, declared_mut, &usage, facts)
        });
        Ok(Self { handovers: handovers.collect() })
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
        let handovers = bindings.0.iter_mut().filter_map(|binding| {
            let needs_own = !runs_last && usage.of(&binding.name).consumed;
            handover(binding, needs_own, None, &usage, facts)
        });
        Self { handovers: handovers.collect() }
    }
}

fn handover(
    binding: &mut Binding<'_>,
    needs_own: bool,
    declared_mut: Option<Span>,
    usage: &Usage,
    facts: ScopeFacts<'_>,
) -> Option<Handover> {
    let is_free_to_copy = binding.kind == Kind::Copied && declared_mut.is_none();
    let way = if needs_own && !facts.kept.contains(&binding.name) && !is_free_to_copy {
        let is_mutable = (!matches!(binding.kind, Kind::Copied | Kind::Unique)
            || declared_mut.is_some())
            && binding.make_mutable();
        match binding.kind {
            Kind::Copied => Way::Copied,
            Kind::Unique => Way::Reborrowed,
            Kind::Lendable if declared_mut.is_none() => Way::Lent,
            _ if is_mutable && !facts.is_concurrent => Way::ReborrowedOrCloned,
            _ => Way::Cloned,
        }
    } else if !needs_unique_borrow(binding, usage, facts) {
        return None;
    } else if binding.kind == Kind::Unique {
        Way::TargetHeldUniquely
    } else {
        binding.make_mutable().then_some(Way::HeldUniquely)?
    };
    let (name, attributes) = (binding.name.clone(), binding.attributes.clone());
    Some(Handover { name, way, declared_mut, attributes })
}

/// An `async` block holds a shared borrow of what it only reads, and that is not `Send` for a type
/// that is `Send` but not `Sync`. A unique borrow is.
fn needs_unique_borrow(binding: &Binding<'_>, usage: &Usage, facts: ScopeFacts<'_>) -> bool {
    let used = usage.of(&binding.name);
    let is_lent_to_schedule = || {
        (facts.computed_schedule)
            .is_some_and(|schedule| any_word(schedule, &|word| *word == binding.name))
    };
    let is_lent_to_result = binding.kind == Kind::Unique && facts.result_borrows;
    (facts.is_async && !facts.is_concurrent)
        && (used.mentioned && !used.changed)
        && !(binding.is_sync || is_lent_to_result || is_lent_to_schedule())
}

fn check_names(bindings: &Bindings<'_>, facts: ScopeFacts<'_>) -> Result<()> {
    if let Some(name) = facts.attempt_name.filter(|name| bindings.find(name).is_some()) {
        let problem = format!("this would hide the argument `{name}`; choose another name");
        return Err(Error::new(name.span(), problem));
    }
    for name in facts.kept {
        let problem = match bindings.find(name) {
            None => format!("`keep` names an argument, and there is no `{name}`"),
            Some(binding) if binding.declared_mut.is_some() => continue,
            Some(binding) if binding.kind == Kind::Unique => format!(
                "what is changed through `&mut` stays changed anyway; remove `{name}` from `keep`"
            ),
            Some(_) => format!(
                "`{name}` cannot change, so there is nothing to keep; declare it `mut {name}`"
            ),
        };
        return Err(Error::new(name.span(), problem));
    }
    let is_unique = |it: &&Binding<'_>| matches!(it.kind, Kind::Unique | Kind::WrappedUnique);
    match bindings.0.iter().find(is_unique).filter(|_| facts.is_concurrent) {
        Some(Binding { name, .. }) => Err(Error::new(
            name.span(),
            format!(
                "`hedge` runs two copies of the body at once, and they cannot share `{name}` through `&mut`; take it by `&`, or remove `hedge`"
            ),
        )),
        None => Ok(()),
    }
}
