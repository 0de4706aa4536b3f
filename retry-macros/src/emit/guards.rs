//! How the generated code reaches each guard.

use proc_macro2::{Ident, TokenStream};
use syn::Expr;

use super::locals::{Locals, borrow, is_shared_by_all_calls, local_for};
use crate::analyse::Access;
use crate::parse::{Given, Guard, is_constant};
use crate::tokens::{ends, local, relocated};

/// An expression for an `Option` of a reference to the guard, or to the `Retry`.
pub fn reach(
    Given { key, value }: &Given<Guard>,
    access: Access,
    locals: &mut Locals,
) -> TokenStream {
    let (name, ty) = (local_for(key), type_for(key));
    let Guard::Shared(written) = value else {
        let new = if key == "pacer" { code!(new) } else { code!(standard) };
        return code!({
            static __OWN: __retry::#ty = __retry::#ty::#new();
            __retry::own_guard(&__OWN)
        });
    };
    let (span, _) = ends(written);
    if is_shared_by_all_calls(written) {
        let borrowed = borrow(written);
        return code_at!(span=> __retry::static_guard::<__retry::#ty, _>(#borrowed));
    }
    if let Some(root) = root_constant(written) {
        let borrowed = borrow(root);
        locals.push(code_at!(ends(root).0=> __retry::is_static(#borrowed);));
    }
    locals.are_needed = true;
    let borrowed = match as_call(written) {
        // It must give a pointer: a guard by value would be a new one.
        Some(call) => {
            let (span, _) = ends(call);
            let name = relocated(name.clone().into(), span);
            locals.push(code_at!(span=> let #name = #call; __retry::value(&#name).is_shared();));
            code_at!(span=> &#name)
        }
        // Bound here, so that a `const` in its place is not also a temporary that ends too soon.
        None if root_constant(written).is_some() => {
            let borrowed = borrow(written);
            locals.push(code!(let #name = #borrowed;));
            relocated(name.clone().into(), span).into()
        }
        None => borrow(written),
    };
    let reached = code_at!(span=> __retry::guard::<__retry::#ty, _>(#borrowed));
    if access == Access::Borrowed {
        return reached;
    }
    let clone = local(&format!("__{key}_clone"));
    locals.push(code!(let #clone = #reached.cloned();));
    code!(#clone.as_ref())
}

fn type_for(key: &Ident) -> Ident {
    local(match key.to_string().as_str() {
        "with" => "Retry",
        "breaker" => "CircuitBreaker",
        "budget" => "Budget",
        "bulkhead" => "Bulkhead",
        "pacer" => "Pacer",
        _ => "Hedge",
    })
}

fn as_call(value: &Expr) -> Option<&Expr> {
    match value {
        Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) => Some(value),
        Expr::Reference(reference) => as_call(&reference.expr),
        _ => None,
    }
}

/// The `GUARDS` of `GUARDS.search`, `GUARDS[shard]` or `GUARDS.get(host)`.
fn root_constant(value: &Expr) -> Option<&Expr> {
    match value {
        Expr::Field(field) => root_constant(&field.base),
        Expr::Index(index) => root_constant(&index.expr),
        Expr::MethodCall(call) if call.method == "get" => root_constant(&call.receiver),
        Expr::Paren(paren) => root_constant(&paren.expr),
        Expr::Reference(reference) => root_constant(&reference.expr),
        Expr::Unary(unary) => root_constant(&unary.expr),
        Expr::Path(_) if is_constant(value) => Some(value),
        _ => None,
    }
}
