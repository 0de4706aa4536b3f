//! The bounds that a reference must meet to stand in for a generic argument.
//!
//! They go in a local `impl`, which cannot use the function's generics. So each one that they
//! mention is declared again there.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Generics, TypeParamBound, parse_quote};

use super::kind::WrittenType;
use super::types;
use crate::tokens::{has_word, is_punct, is_word};

/// `&T` meets these whenever `T` does, so they need no check.
const ALWAYS_MET: &[&str] = &["AsRef", "AsyncFn", "Fn", "Sized", "Sync"];

#[derive(Default)]
pub struct Lending {
    /// Those that only the compiler can check. `Send` is left to the code that asks for it.
    pub bounds: Vec<TokenStream>,
    /// Whether it is `Send` and not known to be `Sync`, so that only `&mut` to it is `Send`.
    pub prefers_mut: bool,
    pub lifetimes: Vec<syn::Lifetime>,
    /// The other type parameters, each with its bounds.
    pub parameters: Vec<(Ident, Vec<TokenStream>)>,
}

impl Lending {
    /// `None` where it is plainly `Clone`, or has no bounds, or where the bounds cannot be written in an `impl`.
    pub fn of(written: WrittenType<'_>) -> Option<Self> {
        let (bounds, generics) = (written.bounds(), written.generics?);
        if bounds.is_empty() || written.has_bound(&["Clone", "Copy"]) {
            return None;
        }
        let needs_check = |bound: &&TypeParamBound| {
            types::trait_of(bound).is_some_and(|it| {
                it.ident != "Send" && ALWAYS_MET.iter().all(|name| it.ident != name)
            })
        };
        let mut lending = Self {
            bounds: bounds.into_iter().filter(needs_check).map(ToTokens::to_token_stream).collect(),
            prefers_mut: written.has_bound(&["Send"])
                && !written.has_bound(&["Sync", "Fn", "AsyncFn"]),
            ..Self::default()
        };
        for bound in lending.bounds.clone() {
            lending.declare_generics_in(bound, generics)?;
        }
        Some(lending)
    }

    fn declare_generics_in(&mut self, tokens: TokenStream, generics: &Generics) -> Option<()> {
        let has_binder = has_word(&tokens, "for");
        self.declare_each(tokens, generics, has_binder)
    }

    fn declare_each(
        &mut self,
        tokens: TokenStream,
        generics: &Generics,
        has_binder: bool,
    ) -> Option<()> {
        let tokens: Vec<_> = tokens.into_iter().collect();
        for (at, token) in tokens.iter().enumerate() {
            let (before, next) = (tokens[..at].last(), tokens.get(at + 1));
            match token {
                TokenTree::Group(group) => {
                    self.declare_each(group.stream(), generics, has_binder)?;
                }
                TokenTree::Ident(name) if is_punct(before, '\'') => {
                    let is_own = generics.lifetimes().any(|it| it.lifetime.ident == *name);
                    let is_outer = is_own || !(has_binder || name == "static" || name == "_");
                    if is_outer && self.lifetimes.iter().all(|known| known.ident != *name) {
                        self.lifetimes.push(syn::Lifetime::new(&format!("'{name}"), name.span()));
                    }
                }
                _ if is_word(Some(token), "Self") || is_word(Some(token), "impl") => return None,
                TokenTree::Ident(name) if !is_punct(before, ':') && !is_punct(next, '=') => {
                    self.declare(name, is_punct(next, ':'), generics)?;
                }
                _ => {}
            }
        }
        Some(())
    }

    fn declare(&mut self, name: &Ident, is_projected: bool, generics: &Generics) -> Option<()> {
        let is_parameter = types::names_a_parameter(name, generics);
        let is_unseen = is_parameter && generics.type_params().all(|own| own.ident != *name);
        if generics.const_params().any(|it| it.ident == *name) || (is_unseen && is_projected) {
            return None;
        }
        if !is_parameter || self.parameters.iter().any(|(known, _)| known == name) {
            return Some(());
        }
        let ty = parse_quote!(#name);
        let bounds: Vec<_> =
            types::bounds(&ty, generics).into_iter().map(ToTokens::to_token_stream).collect();
        self.parameters.push((name.clone(), bounds.clone()));
        bounds.into_iter().try_for_each(|bound| self.declare_generics_in(bound, generics))
    }
}
