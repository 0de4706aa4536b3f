//! What can be told about an error type from the way it is written.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Generics, Type, TypeParamBound};

use super::types::{bare, borrows, bounds, is_named, names_a_parameter};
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

/// Which ways of reading an error its name leaves open. Each that it rules out saves build time.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum ErrorFamily {
    Anyhow,
    /// It may be a report of eyre or miette.
    MayBeReport,
    Other,
}

impl ErrorFamily {
    /// `ty` is an error, or an alias of `Result` that hides one.
    pub fn of(ty: &Type) -> Self {
        let Type::Path(named) = bare(ty) else { return Self::Other };
        match named.path.segments.iter().nth_back(1) {
            Some(module) if module.ident == "anyhow" => Self::Anyhow,
            Some(module) if module.ident == "io" => Self::Other,
            _ if is_named(ty, &["Box", "Option", "String"]) => Self::Other,
            _ => Self::MayBeReport,
        }
    }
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
