//! The fields of a derived error, as chains for the runtime to walk.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{GenericParam, Generics, Member, Type};

use super::cases::{Case, Cases};
use crate::analyse::{ErrorFamily, ErrorType, bounds_of, is_named, type_arguments};
use crate::emit::with_markers;
use crate::tokens::{any_word, has_word, local};

/// A field that may hold another error.
pub struct Content<'a> {
    member: &'a Member,
    name: Ident,
    /// Without its `Option`.
    pub ty: &'a Type,
    is_optional: bool,
    /// A wrapped type parameter shows nothing without a bound. thiserror gives it this one too.
    pub needs_error_bound: bool,
    written: ErrorType,
}

pub fn of<'a>(case: &'a Case<'a>, generics: &'a Generics) -> impl Iterator<Item = Content<'a>> {
    case.inner.iter().enumerate().map(move |(position, (member, ty))| {
        let optional = type_arguments(ty).pop().filter(|_| is_named(ty, &["Option"]));
        let ty = optional.unwrap_or(ty);
        let text = ty.to_token_stream().to_string();
        let needs_error_bound = case.inner_is_error
            && generics.type_params().any(|parameter| parameter.ident == text)
            && !has_word(&bounds_of(ty, generics), "Classify");
        let is_static = needs_error_bound || !any_word(ty, &|word| is_generic(word, generics));
        Content {
            member,
            name: local(&format!("__field{position}")),
            ty,
            is_optional: optional.is_some(),
            needs_error_bound,
            written: if is_static { ErrorType::Static } else { ErrorType::of(ty, generics) },
        }
    })
}

fn is_generic(word: &Ident, generics: &Generics) -> bool {
    generics.params.iter().any(|parameter| match parameter {
        GenericParam::Type(parameter) => parameter.ident == *word || word == "Self",
        GenericParam::Lifetime(parameter) => parameter.lifetime.ident == *word || word == "Self",
        GenericParam::Const(_) => false,
    })
}

impl Content<'_> {
    fn inspected(&self, reference: &Ident) -> TokenStream {
        let written = self.written;
        code!(__retry::inspect(#reference, #written).causes())
    }

    fn visit(&self) -> TokenStream {
        let (name, mut inspected) = (&self.name, self.inspected(&self.name));
        if ErrorFamily::of(self.ty) == ErrorFamily::MayBeReport {
            inspected = with_markers(&inspected, &name.to_token_stream());
        }
        if self.is_optional {
            code!(if let ::core::option::Option::Some(#name) = #name { __visit(#inspected.chain()); })
        } else {
            code!(__visit(#inspected.chain());)
        }
    }
}

/// Shows `__visit` a case's fields, and then the verdict for when none of them has one.
pub fn arm(case: &Case<'_>, generics: &Generics, fallback: Option<TokenStream>) -> TokenStream {
    let contents: Vec<_> = of(case, generics).collect();
    let fields = contents.iter().map(|Content { member, name, .. }| code!(#member: #name));
    let visits = contents.iter().map(Content::visit);
    let fallback = fallback.map(|verdict| {
        code!(__visit(__retry::inspect(const { &#verdict }, __retry::Borrowed).causes().chain());)
    });
    let path = &case.path;
    code!(#path { #(#fields,)* .. } => { #(#visits)* #fallback })
}

/// A statement that fails to compile, at the type's name, unless some field can give a verdict.
pub fn require_verdict(name: &Ident, cases: &Cases<'_>, generics: &Generics) -> TokenStream {
    let contents = cases.list.iter().flat_map(|case| of(case, generics));
    let (parameters, inspected): (Vec<_>, Vec<_>) = contents
        .enumerate()
        .map(|(position, content)| {
            let (field, ty) = (local(&format!("__field{position}")), content.ty);
            (code!(#field: &#ty), content.inspected(&field))
        })
        .unzip();
    let check = code_at!(name.span()=> .must_give_verdict());
    code! {
        let _ = | #(#parameters),*| {
            __retry::inspect(&(), __retry::Borrowed).causes() #(.beside(#inspected))* #check;
        };
    }
}
