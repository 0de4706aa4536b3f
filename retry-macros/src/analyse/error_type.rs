//! What can be told about an error type's lifetime from the way it is written.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Generics, Type, TypeParamBound};

use super::types::{bare, borrows, bounds, names_a_parameter};
use crate::tokens::{any_word, has_word};

/// Whether the runtime may downcast an error type, which needs `'static`. The runtime cannot find
/// that out itself, since method lookup ignores lifetimes.
#[derive(Clone, Copy)]
pub enum ErrorType {
    Static,
    Plain,
    /// A type with a borrow or a type parameter inside it.
    Generic,
    Borrowed,
}

impl ErrorType {
    pub fn of(ty: &Type, generics: &Generics) -> Self {
        if is_parameter(ty, generics) {
            let is_static = bounds(ty, generics).into_iter().any(implies_static);
            return if is_static { Self::Static } else { Self::Borrowed };
        }
        match borrows(ty) {
            true if has_word(ty, "dyn") => Self::Borrowed,
            false if !any_word(ty, &|word| names_a_parameter(word, generics)) => Self::Plain,
            _ => Self::Generic,
        }
    }
}

fn implies_static(bound: &TypeParamBound) -> bool {
    match bound {
        TypeParamBound::Lifetime(lifetime) => lifetime.ident == "static",
        TypeParamBound::Trait(bound) => {
            bound.path.segments.last().is_some_and(|last| last.ident == "Any")
        }
        _ => false,
    }
}

/// A type parameter, or one of its associated types.
fn is_parameter(ty: &Type, generics: &Generics) -> bool {
    let Type::Path(named) = bare(ty) else {
        return false;
    };
    if let Some(qualified) = &named.qself {
        return is_parameter(&qualified.ty, generics);
    }
    named.path.segments.first().is_some_and(|first| names_a_parameter(&first.ident, generics))
}

impl ToTokens for ErrorType {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::Static => code!(__retry::Static),
            Self::Plain | Self::Generic => code!(__retry::Plain),
            Self::Borrowed => code!(__retry::Borrowed),
        });
    }
}
