//! The user's code, wrapped so that its `return` and `?` end only that code, and so that it can
//! run again with the arguments as they were.
//!
//! ```text
//! sync:   || -> Ret BODY
//! async:  async { if false { return never::<Ret>(); } '_body: BODY }
//! ```
//!
//! The never-taken `return` gives `?` and coercions a type to aim at. The body keeps its own
//! braces, and so its errors' positions, and the label spares them an `unused_braces` warning.

use proc_macro2::{Ident, Span, TokenStream};

use super::Context;
use crate::analyse::{Binding, Bindings, Kind, SELF_ALIAS, Usage, alias_self};
use crate::tokens::any_word;

/// The statements that open a scope.
#[derive(Default)]
pub struct Opening {
    pub statements: TokenStream,
    aliases_self: bool,
}

impl Opening {
    /// Rebinds each variable that `needs_own_copy`. The attempt `takes_over_mut` from the signature.
    pub fn new(
        context: Context<'_>,
        bindings: &mut Bindings<'_>,
        usage: &Usage,
        is_async: bool,
        needs_own_copy: &dyn Fn(&Binding<'_>) -> bool,
        takes_over_mut: bool,
    ) -> Self {
        let mut opening = Self::default();
        for binding in &mut bindings.0 {
            let is_kept = context.options.kept().any(|name| *name == binding.name);
            let declared_mut = binding.declared_mut.filter(|_| takes_over_mut);
            let is_free_to_copy = binding.kind == Kind::Copied && declared_mut.is_none();
            if needs_own_copy(binding) && !is_kept && !is_free_to_copy {
                opening.rebind(binding, declared_mut);
            } else if is_async && needs_unique_borrow(context, binding, usage) {
                opening.borrow_uniquely(binding);
            }
        }
        opening
    }

    fn rebind(&mut self, binding: &mut Binding<'_>, declared_mut: Option<Span>) {
        let is_mutable = (binding.kind != Kind::Copied && binding.kind != Kind::Unique
            || declared_mut.is_some())
            && binding.make_mutable();
        let Binding { name, attributes, .. } = &*binding;
        let copy = match binding.kind {
            Kind::Copied => code!(#name),
            Kind::Unique => code_at!(name.span()=> &mut *#name),
            Kind::Lendable if declared_mut.is_none() => code!(&#name),
            _ if is_mutable => code_at!(name.span()=> __retry::replayer(&#name).again(&mut #name)),
            _ => code_at!(name.span()=> __retry::Replay::replay(&#name)),
        };
        self.aliases_self |= name == "self";
        let new_name =
            if name == "self" { Ident::new(SELF_ALIAS, name.span()) } else { name.clone() };
        // The user's own `mut` moves here, where the lint for a needless one still finds it.
        let mutability = declared_mut.map(syn::Token![mut]);
        self.statements.extend(code!(#attributes let #mutability #new_name = #copy;));
    }

    fn borrow_uniquely(&mut self, binding: &mut Binding<'_>) {
        let is_owned = binding.kind != Kind::Unique;
        if is_owned && !binding.make_mutable() {
            return;
        }
        let (Binding { name, attributes, .. }, dereference) =
            (&*binding, (!is_owned).then(|| code!(*)));
        self.statements.extend(code!(#attributes let _ = &mut #dereference #name;));
    }

    /// A closure or an `async` block, placed at `span`, where rustc reports a moved value.
    pub fn around(
        self,
        block: TokenStream,
        output: Option<&TokenStream>,
        is_async: bool,
        span: Span,
    ) -> TokenStream {
        let statements = self.statements;
        let block = if self.aliases_self { alias_self(block) } else { block };
        let output = output.cloned().unwrap_or_else(|| code!(_));
        if is_async {
            code_at!(span=> async { #statements if false { return __retry::never::<#output>(); } '_body: #block })
        } else if statements.is_empty() {
            code_at!(span=> || -> #output #block)
        } else {
            code_at!(span=> || -> #output { #statements '_body: #block })
        }
    }
}

/// An `async` block holds a shared borrow of what it only reads, and that is not `Send` for a type
/// that is `Send` but not `Sync`. A unique borrow is.
fn needs_unique_borrow(context: Context<'_>, binding: &Binding<'_>, usage: &Usage) -> bool {
    let used = usage.of(&binding.name);
    let lent_to_schedule = context
        .options
        .computed_schedule()
        .is_some_and(|schedule| any_word(schedule, &|word| *word == binding.name));
    let lent_to_result = binding.kind == Kind::Unique && context.returns.borrows;
    // One that is visibly changed is borrowed uniquely already, and if it is not `mut`, rustc must
    // be left to say so.
    used.mentioned && !used.changed && !binding.is_sync && !lent_to_schedule && !lent_to_result
}
