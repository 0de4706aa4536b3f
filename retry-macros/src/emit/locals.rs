//! The options' values, each evaluated once a call.
//!
//! A literal or a constant is written where it is needed, which is mostly after a failure. Any
//! other expression is evaluated into a local when the call begins, while the arguments are still
//! as the caller passed them.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Expr, ExprPath};

use crate::parse::{Given, Time, is_constant};
use crate::tokens::{ascribed, ends, is_capitalised, local};

#[derive(Default)]
pub struct Locals {
    pub statements: TokenStream,
    /// Set by each value that can differ from one call to the next.
    pub are_needed: bool,
}

/// The local that holds an option's value.
pub fn local_for(key: &Ident) -> Ident {
    local(&format!("__{key}"))
}

impl Locals {
    pub fn push(&mut self, statement: TokenStream) {
        self.statements.extend(statement);
    }

    /// `converted` is `written` in the type that the runtime takes.
    pub fn value(&mut self, key: &Ident, written: &Expr, converted: TokenStream) -> TokenStream {
        self.are_needed |= !is_shared_by_all_calls(written);
        if is_constant(written) {
            return converted;
        }
        let name = local_for(key);
        self.push(code!(let #name = #converted;));
        name.into_token_stream()
    }

    pub fn typed(&mut self, Given { key, value }: &Given<Expr>, ty: &TokenStream) -> TokenStream {
        self.value(key, value, ascribed(value, ty))
    }

    pub fn flag(&mut self, flag: &Given<Expr>) -> TokenStream {
        self.typed(flag, &code!(::core::primitive::bool))
    }

    /// An `Option<Duration>`.
    pub fn time(&mut self, Given { key, value }: &Given<Time>) -> TokenStream {
        match value {
            Time::Literal(duration, _) => {
                let duration = literal(*duration);
                code!(__retry::Some(#duration))
            }
            Time::Computed(written) => {
                let converted = code_at!(ends(written).0=> __retry::value(#written).or_unset());
                self.value(key, written, converted)
            }
        }
    }
}

/// A literal, or a `const` or `static` that no type parameter can change, as it can `Self::LIMIT`.
pub fn is_shared_by_all_calls(value: &Expr) -> bool {
    let Expr::Path(ExprPath { qself, path, .. }) = value else { return is_constant(value) };
    let mut parents = path.segments.iter().rev().skip(1);
    is_constant(value) && qself.is_none() && !parents.any(|parent| is_capitalised(&parent.ident))
}

pub fn literal(duration: std::time::Duration) -> TokenStream {
    let (seconds, nanos) = (duration.as_secs(), duration.subsec_nanos());
    code!(__retry::Duration::new(#seconds, #nanos))
}

/// `&(value)`, with a wrong type reported at the value.
pub fn borrow(value: &dyn ToTokens) -> TokenStream {
    let (first, last) = ends(value);
    let (ampersand, parenthesised) = (code_at!(first=> &), code_at!(last=> (#value)));
    code!(#ampersand #parenthesised)
}
