//! How each variable is given to one run of a scope: the body, or a hook.

use proc_macro2::{Group, Ident, Span, TokenStream};
use quote::ToTokens;
use syn::{Expr, Pat, Result};

use super::kind::WrittenType;
use super::rebinding::{self, Rebinding, may_be_consumed_by_method};
use super::streams::StreamCheck;
use super::usage::FieldMove;
use super::{Binding, Bindings, Kind, Usage, mentions, refusals, streams};
use crate::tokens::{any_word, is_capitalised};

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
    /// Whether two runs of it can overlap, as under `hedge`, which rules out `&mut`.
    pub is_concurrent: bool,
}

/// The statements that open a scope. The default has none, and the scope then borrows what it
/// uses, as any closure does.
#[derive(Default)]
pub struct Prologue {
    pub captures: Vec<Capture>,
}

/// Everything that is generated for one variable at the start of a scope.
pub struct Capture {
    pub name: Ident,
    pub attributes: TokenStream,
    /// What it is converted to, once, before the first attempt, so that it can be cloned.
    pub conversion: Option<TokenStream>,
    /// How the scope gets a variable of its own, if it does.
    pub way: Option<Rebinding>,
    /// The user's own `mut`, which moves to that variable.
    pub declared_mut: Option<Span>,
    pub hold: Option<MutCapture>,
    pub stream_checks: Vec<StreamCheck>,
    pub field_moves: Vec<FieldMove>,
}

/// What an `async` block is made to capture by `&mut`. It would capture what it only reads by `&`,
/// and so not be `Send` if that is `Send` but not `Sync`.
#[derive(Clone, Copy)]
pub enum MutCapture {
    Variable,
    /// What the variable, a `&mut`, refers to.
    Referent,
}

impl Prologue {
    pub fn of_attempt(
        body: &Group,
        bindings: &mut Bindings<'_>,
        facts: ScopeFacts<'_>,
    ) -> Result<Self> {
        refusals::check_names(bindings, facts)?;
        let usage = Usage::of_block(body, &bindings.0);
        let suspects = bindings.0.iter().filter(|it| streams::may_be_stream(it));
        let suspects: Vec<_> = suspects.map(|binding| binding.name.to_string()).collect();
        let mentions = if suspects.is_empty() {
            Vec::new()
        } else {
            mentions::find(body.stream(), &|word| suspects.contains(&word.to_string()))
        };
        let mut prologue = Self::default();
        for binding in &mut bindings.0 {
            let used = usage.of(&binding.name);
            refusals::check_borrow_by_result(binding, used)?;
            if used.consumed {
                binding.value.note_type_arguments_in(body);
            }
            // One that the body never names may already have been moved, by code before the block.
            let name = binding.name.clone();
            let is_named = || used.mentioned || any_word(body, &|word| *word == name);
            let is_kept = facts.kept.contains(&name);
            let way = if is_kept {
                rebinding::kept(binding, used)
            } else if used.consumed || (binding.declared_mut.is_some() && is_named()) {
                rebinding::fresh(binding, used, !facts.is_concurrent)
            } else {
                let may_be_consumed = may_be_consumed_by_method(binding, used, facts);
                (may_be_consumed && binding.make_mutable()).then_some(Rebinding::ClonedOrLent)
            };
            let is_copied =
                used.consumed && binding.declared_mut.is_none() && !binding.value.needs_exact_type;
            let target = binding
                .value
                .written
                .filter(|_| is_copied)
                .and_then(WrittenType::conversion_target);
            let mut stream_checks = StreamCheck::of_argument(binding, used, &mentions);
            stream_checks.retain(|_| !is_kept && is_named());
            let capture = Capture {
                conversion: target.map(ToTokens::to_token_stream),
                declared_mut: binding.declared_mut,
                stream_checks,
                ..Capture::new(binding, way, &usage, facts)
            };
            refusals::check_release(binding, used, &capture)?;
            prologue.add(capture);
        }
        Ok(prologue)
    }

    /// For the code of a `retrying!`, which uses its variables in place, and so needs only checks.
    pub fn of_snippet(body: &Group, kept: &[Ident]) -> Result<Self> {
        let mentions = mentions::find(body.stream(), &|it| it != "self" && !is_capitalised(it));
        refusals::check_kept_captures(kept, &mentions)?;
        let checks = StreamCheck::of_captures(&mentions, body).into_iter();
        let captures = checks.filter(|it| !kept.contains(&it.variable)).map(|check| Capture {
            name: check.variable.clone(),
            attributes: TokenStream::new(),
            conversion: None,
            way: None,
            declared_mut: None,
            hold: None,
            stream_checks: vec![check],
            field_moves: Vec::new(),
        });
        Ok(Self { captures: captures.collect() })
    }

    /// The hook that `runs_last` may use the arguments up.
    pub fn of_hook(
        parameters: &[Pat],
        body: &Expr,
        runs_last: bool,
        bindings: &mut Bindings<'_>,
        facts: ScopeFacts<'_>,
    ) -> Result<Self> {
        let usage = Usage::of_closure(parameters, body, &bindings.0);
        let mut prologue = Self::default();
        for binding in &mut bindings.0 {
            let used = usage.of(&binding.name);
            let way = if runs_last || !used.consumed || binding.kind == Kind::Copied {
                None
            } else if facts.kept.contains(&binding.name) {
                rebinding::kept(binding, used)
            } else {
                // A `mut` added for a hook's sake would let the body change the variable too.
                let may_add_mut = binding.is_mutable() || binding.kind == Kind::WrappedMutRef;
                rebinding::fresh(binding, used, may_add_mut)
            };
            let mut capture = Capture::new(binding, way, &usage, facts);
            if runs_last {
                capture.field_moves.clear();
            }
            refusals::check_release(binding, used, &capture)?;
            prologue.add(capture);
        }
        Ok(prologue)
    }

    fn add(&mut self, capture: Capture) {
        let Capture { way, hold, stream_checks, field_moves, .. } = &capture;
        if way.is_some() || hold.is_some() || !stream_checks.is_empty() || !field_moves.is_empty() {
            self.captures.push(capture);
        }
    }
}

impl Capture {
    fn new(
        binding: &Binding<'_>,
        way: Option<Rebinding>,
        usage: &Usage,
        facts: ScopeFacts<'_>,
    ) -> Self {
        let is_shared = matches!(way, None | Some(Rebinding::ByType { can_borrow_mut: false, .. }));
        let is_held = is_shared && usage.of(&binding.name).mentioned;
        Self {
            name: binding.name.clone(),
            attributes: binding.attributes.clone(),
            declared_mut: None,
            conversion: None,
            hold: is_held.then(|| mut_capture(binding, facts)).flatten(),
            stream_checks: Vec::new(),
            field_moves: if way.is_none() { usage.field_moves(&binding.name) } else { Vec::new() },
            way,
        }
    }
}

fn mut_capture(binding: &Binding<'_>, facts: ScopeFacts<'_>) -> Option<MutCapture> {
    let is_lent_to_schedule = || {
        (facts.computed_schedule)
            .is_some_and(|schedule| any_word(schedule, &|word| *word == binding.name))
    };
    if !facts.is_async || facts.is_concurrent || binding.value.is_sync() || is_lent_to_schedule() {
        return None;
    }
    match binding.kind {
        Kind::MutRef => (!facts.result_borrows).then_some(MutCapture::Referent),
        _ => Some(MutCapture::Variable),
    }
}
