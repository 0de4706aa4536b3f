//! The value of `with`, `breaker`, `budget`, `bulkhead`, `pacer` and `hedge`.

use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Result};

use super::values::expression;
use crate::tokens::any_word;

const GUARD_TYPES: [&str; 7] =
    ["CircuitBreaker", "Budget", "Bulkhead", "Pacer", "Hedge", "PerKey", "Retry"];

pub enum Guard {
    Shared(Box<Expr>),
    /// A bare option, which gives the function a guard of its own.
    Own,
}

impl Parse for Guard {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        match expression(input)? {
            value if constructs(&value) => Err(Error::new_spanned(
                value,
                "a guard made here would be new on every call, and would never trip; \
                 keep it in a `static`, an `Arc` or a field of `self`, and name that",
            )),
            value @ Expr::Lit(_) => Err(Error::new_spanned(
                value,
                "a guard is shared between calls: make it in a `static`, an `Arc` or a field of `self`, and name that",
            )),
            // A clone shares its original's state.
            Expr::MethodCall(call) if call.method == "clone" => Ok(Self::Shared(call.receiver)),
            value => Ok(Self::Shared(Box::new(value))),
        }
    }
}

/// Whether `value` is a new guard, or a pointer to one. A function that returns a new one by value
/// is refused later, by its type.
fn constructs(value: &Expr) -> bool {
    match value {
        Expr::Call(call) => {
            let names = |test: fn(&proc_macro2::Ident) -> bool| any_word(&call.func, &test);
            names(|word| {
                word == "new" || word == "default" || GUARD_TYPES.iter().any(|name| word == name)
            }) && !names(|word| word == "clone")
        }
        Expr::MethodCall(call) => call.method == "named" || constructs(&call.receiver),
        Expr::Paren(paren) => constructs(&paren.expr),
        Expr::Reference(reference) => constructs(&reference.expr),
        _ => false,
    }
}
