//! One retried call, with everything decided that emitting it needs.

use proc_macro2::{Group, Ident, Span};
use syn::{Result, Type};

use super::guards::Access;
use super::validate::validate;
use super::{Bindings, Capture, Prologue, Returns, ScopeFacts, Usage};
use crate::parse::{Given, Guard, Hook, Options};

/// What surrounds the call.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub options: &'a Options,
    pub returns: &'a Returns,
    pub is_async: bool,
    /// Whether the call may borrow what an option names, if the bindings show that to be safe. A
    /// future that outlives its function may not, and `retrying!` has no bindings to go by.
    pub may_borrow_options: bool,
}

pub struct Call<'a> {
    pub options: &'a Options,
    pub returns: &'a Returns,
    pub is_async: bool,
    pub body: &'a Group,
    pub prologue: Prologue,
    pub guards: Vec<(&'a Given<Guard>, Access)>,
    pub(super) hooks: Vec<HookScope<'a>>,
}

pub struct HookScope<'a> {
    pub key: &'a Ident,
    pub hook: &'a Hook,
    pub prologue: Prologue,
    pub is_async: bool,
    /// Whether it has a `?`, or states that it gives an outcome.
    pub can_fail: bool,
}

impl<'a> Call<'a> {
    pub fn new(
        surroundings: Surroundings<'a>,
        body: &'a Group,
        bindings: &mut Bindings<'_>,
    ) -> Result<Self> {
        let Surroundings { options, returns, is_async, may_borrow_options } = surroundings;
        let access = |guard: &Guard| Access::of(guard, bindings, may_borrow_options);
        let guards = options.guards().map(|guard| (guard, access(&guard.value))).collect();
        let facts = ScopeFacts {
            kept: options.keep.as_ref().map_or(&[], |keep| &keep.value),
            attempt_name: options.attempt.as_ref().map(|name| &name.value),
            computed_schedule: options.computed_schedule(),
            is_async,
            result_borrows: returns.borrows,
            is_concurrent: options.hedge.is_some(),
        };
        let mut prologue = Prologue::of_attempt(body, bindings, facts)?;
        for Capture { name, declared_mut, .. } in &mut prologue.captures {
            // The `mut` may be for the hook's sake, so the lint must not call it needless in the body.
            if options.hooks().any(|hook| hook.value.mentions(name)) {
                *declared_mut = declared_mut.map(|own| Span::mixed_site().located_at(own));
            }
        }
        let last_hook = options.fallback.as_ref().or(options.on_give_up.as_ref());
        let hooks = options.hooks().map(|given| {
            let Given { key, value: hook } = given;
            let Hook::Closure(closure) = hook else {
                let prologue = Prologue::default();
                return Ok(HookScope { key, hook, prologue, is_async: false, can_fail: false });
            };
            let runs_last = last_hook.is_some_and(|last| last.key == *key);
            let usage = Usage::of_expression(&closure.body, &[]);
            let is_async = closure.is_marked_async || usage.awaits;
            let facts = ScopeFacts { is_async, ..facts };
            let prologue =
                Prologue::of_hook(&closure.parameters, &closure.body, runs_last, bindings, facts)?;
            let states_outcome =
                closure.output.as_deref().is_some_and(|ty| !matches!(ty, Type::Tuple(_)));
            let can_fail = key == "on_retry" && (usage.first_try.is_some() || states_outcome);
            Ok(HookScope { key, hook, prologue, is_async, can_fail })
        });
        let hooks = hooks.collect::<Result<_>>()?;
        let call = Self { options, returns, is_async, body, prologue, guards, hooks };
        validate(&call).map(|()| call)
    }

    pub fn has_async_hook(&self) -> bool {
        self.hooks.iter().any(|hook| hook.is_async)
    }

    pub fn hook(&self, name: &str) -> Option<&HookScope<'a>> {
        self.hooks.iter().find(|hook| hook.key == name)
    }
}
