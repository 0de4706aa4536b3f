//! How the generated code reaches each guard.

use proc_macro2::TokenStream;
use syn::Expr;

use super::Context;
use super::settings::{Locals, borrow, local_for};
use crate::analyse::{Bindings, Kind, Shape, Usage};
use crate::parse::{Given, Guard, is_constant, place_root};
use crate::tokens::{ends, relocated};

/// For each guard in use, an expression that borrows it.
pub struct Guards {
    pub breaker: Option<TokenStream>,
    pub budget: Option<TokenStream>,
    pub bulkhead: Option<TokenStream>,
}

impl Guards {
    pub fn new(context: Context<'_>, bindings: &Bindings<'_>, locals: &mut Locals) -> Self {
        let options = context.options;
        let mut reach = |guard: &Option<Given<Guard>>, ty| {
            guard.as_ref().map(|guard| reach(guard, &ty, context.shape, bindings, locals))
        };
        Self {
            breaker: reach(&options.breaker, code!(__retry::CircuitBreaker)),
            budget: reach(&options.budget, code!(__retry::Budget)),
            bulkhead: reach(&options.bulkhead, code!(__retry::Bulkhead)),
        }
    }
}

/// A place such as `self.breaker` is borrowed afresh at each use, which leaves `self` free for the
/// body and costs no reference count. Anything else is evaluated once.
fn reach(
    guard: &Given<Guard>,
    ty: &TokenStream,
    shape: Shape,
    bindings: &Bindings<'_>,
    locals: &mut Locals,
) -> TokenStream {
    let (Guard(written), name) = (&guard.value, local_for(&guard.key));
    let usage = Usage::of_expression(written, &bindings.0);
    let mut mentioned = bindings.0.iter().filter(|binding| usage.of(&binding.name).mentioned);
    let root = place_root(written);
    if let Some(root) = root_constant(written) {
        let borrowed = borrow(root);
        locals.push(code_at!(ends(root).0=> __retry::is_static(#borrowed);));
    }
    let borrowed = match as_call(written) {
        // It must give a pointer: a guard by value would be a new one.
        Some(call) => {
            let (span, _) = ends(call);
            let name = relocated(name.clone().into(), span);
            locals.push(code_at!(span=> let #name = #call; __retry::is_shared(&#name);));
            code_at!(span=> &#name)
        }
        None => borrow(written),
    };
    // A returned block cannot borrow from the function that made it.
    let needs_own_handle = if shape == Shape::ReturnsBlock {
        root.is_none() || mentioned.next().is_some()
    } else {
        root.is_none() && mentioned.any(|binding| binding.kind != Kind::Copied)
    };
    if needs_own_handle {
        locals.push(code!(let #name = <#ty as __retry::Clone>::clone(#borrowed);));
        code!(&#name)
    } else if root.is_none() {
        locals.push(code!(let #name: &#ty = #borrowed;));
        code!(#name)
    } else {
        code_at!(ends(written).0=> __retry::guard::<#ty>(#borrowed))
    }
}

fn as_call(value: &Expr) -> Option<&Expr> {
    match value {
        Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) => Some(value),
        Expr::Reference(reference) => as_call(&reference.expr),
        _ => None,
    }
}

/// The `GUARDS` of `GUARDS.search` or `GUARDS[shard]`.
fn root_constant(value: &Expr) -> Option<&Expr> {
    match value {
        Expr::Field(field) => root_constant(&field.base),
        Expr::Index(index) => root_constant(&index.expr),
        Expr::Paren(paren) => root_constant(&paren.expr),
        Expr::Reference(reference) => root_constant(&reference.expr),
        Expr::Unary(unary) => root_constant(&unary.expr),
        Expr::Path(_) if is_constant(value) => Some(value),
        _ => None,
    }
}
