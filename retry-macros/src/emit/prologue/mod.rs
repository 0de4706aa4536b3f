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

mod capture;
mod fields;

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;

use crate::analyse::{Prologue, alias_self};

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

/// The statements that run once, before the first attempt.
pub fn preparation(prologue: &Prologue) -> TokenStream {
    prologue.captures.iter().filter_map(capture::conversion).collect()
}

/// A closure with no parameters, or an `async` block.
pub fn render(prologue: &Prologue, scope: Scope<'_>) -> TokenStream {
    let Scope { parameters, mut block, output, is_async, span } = scope;
    let mut statements = fields::imports(prologue);
    for variable in &prologue.captures {
        statements.extend(capture::checks(variable));
        statements.extend(capture::rebinding(variable));
        block = fields::with_clones(block, variable);
    }
    statements.extend(parameters);
    if prologue.captures.iter().any(|variable| variable.way.is_some() && variable.name == "self") {
        block = alias_self(block);
    }
    let output = output.cloned().unwrap_or_else(|| code!(_));
    if !is_async && statements.is_empty() {
        return code_at!(span=> || -> #output #block);
    }
    let typed = is_async.then(|| {
        // What is captured is decided before unreachable code is removed, and borrows are checked
        // after. So a `&mut` here makes the capture unique, and needs no `mut` on the variable,
        // which would let the body change it.
        let holds: TokenStream = prologue.captures.iter().filter_map(capture::hold).collect();
        let allow = (!holds.is_empty()).then(|| code!(#[allow(unreachable_code)]));
        code_at!(span=> #allow if false { return __retry::never::<#output>(); #holds })
    });
    let contents = code_at!(span=> #typed #statements '_body: #block);
    // Coverage tools count only the lines of a closure or a block that has the user's span.
    let braced = quote_spanned!(span=> { #contents });
    if is_async {
        quote_spanned!(span=> async #braced)
    } else {
        code_at!(span=> || -> #output #braced)
    }
}
