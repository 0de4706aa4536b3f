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
use quote::quote_spanned;

use crate::analyse::{Handover, Opening, SELF_ALIAS, Way, alias_self};

/// A piece of the user's code.
pub struct Scope<'a> {
    /// Statements to run first, such as the `let` of each parameter of a hook.
    pub parameters: TokenStream,
    /// The code, in braces.
    pub block: TokenStream,
    /// Its type, unless that is to be inferred.
    pub output: Option<&'a TokenStream>,
    pub is_async: bool,
    /// The user's own span of the code.
    pub span: Span,
}

/// A closure with no parameters, or an `async` block.
pub fn render(opening: &Opening, scope: Scope<'_>) -> TokenStream {
    let Scope { parameters, mut block, output, is_async, span } = scope;
    let mut statements: TokenStream = opening.handovers.iter().map(statement).collect();
    statements.extend(parameters);
    if opening.handovers.iter().any(|handover| handover.name == "self" && rebinds(handover.way)) {
        block = alias_self(block);
    }
    let output = output.cloned().unwrap_or_else(|| code!(_));
    if !is_async && statements.is_empty() {
        return code_at!(span=> || -> #output #block);
    }
    let typed = is_async.then(|| code_at!(span=> if false { return __retry::never::<#output>(); }));
    let contents = code_at!(span=> #statements #typed '_body: #block);
    // Coverage tools count only the lines of a closure or a block that has the user's span.
    let braced = quote_spanned!(span=> { #contents });
    if is_async {
        quote_spanned!(span=> async #braced)
    } else {
        code_at!(span=> || -> #output #braced)
    }
}

fn rebinds(way: Way) -> bool {
    !matches!(way, Way::HeldUniquely | Way::TargetHeldUniquely)
}

fn statement(handover: &Handover) -> TokenStream {
    let Handover { name, way, declared_mut, attributes } = handover;
    let value = match way {
        Way::Copied => code!(#name),
        Way::Reborrowed => code_at!(name.span()=> &mut *#name),
        Way::Lent => code!(&#name),
        Way::Cloned => code_at!(name.span()=> __retry::Replay::replay(&#name)),
        Way::ReborrowedOrCloned => {
            code_at!(name.span()=> __retry::replayer(&#name).again(&mut #name))
        }
        Way::HeldUniquely => return code!(#attributes let _ = &mut #name;),
        Way::TargetHeldUniquely => return code!(#attributes let _ = &mut *#name;),
    };
    let new_name = if name == "self" { Ident::new(SELF_ALIAS, name.span()) } else { name.clone() };
    // The user's own `mut` moves here, where the lint for a needless one still finds it.
    let mutability = declared_mut.map(syn::Token![mut]);
    code!(#attributes let #mutability #new_name = #value;)
}
