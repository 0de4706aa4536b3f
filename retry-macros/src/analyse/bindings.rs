//! The variables that an attempt starts with: the arguments, and any `let`s before its block.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Attribute, Expr, FnArg, Pat, ReceiverKind, Signature, Stmt, Token, Type};

use super::kind::{Kind, WrittenType};
use super::value::ValueFacts;
use super::{returns, types};
use crate::tokens::{has_word, is_capitalised};

pub struct Binding<'a> {
    pub name: Ident,
    pub kind: Kind,
    pub value: ValueFacts<'a>,
    /// The user's own `mut`.
    pub declared_mut: Option<proc_macro2::Span>,
    /// Where a `mut` can be written. `None` where that might change the binding's mode.
    mutability: Option<&'a mut Option<Token![mut]>>,
    /// Its `cfg` and `allow` attributes, which a rebinding needs too.
    pub attributes: TokenStream,
}

#[derive(Default)]
pub struct Bindings<'a>(pub Vec<Binding<'a>>);

impl<'a> Bindings<'a> {
    pub fn of_arguments(signature: &'a mut Signature) -> Self {
        let (generics, result) = (Some(&signature.generics), returns::result_of(&signature.output));
        let (mut bindings, mut self_takes_elided) = (Self::default(), false);
        for argument in &mut signature.inputs {
            match argument {
                FnArg::Receiver(receiver) => {
                    let value = match &receiver.kind {
                        ReceiverKind::Reference(_, _, None) => ValueFacts::COPIED,
                        ReceiverKind::Reference(_, lifetime, Some(_)) => {
                            ValueFacts::MUT_REF.with_result(result, lifetime.as_ref(), true)
                        }
                        ReceiverKind::Typed(_, ty) => ValueFacts::of(WrittenType { ty, generics }),
                        _ => ValueFacts::UNKNOWN,
                    };
                    self_takes_elided =
                        matches!(value.kind, Kind::Copied | Kind::MutRef | Kind::WrappedMutRef);
                    let name = Ident::new("self", receiver.self_token.span);
                    let value = ValueFacts { is_receiver: true, ..value };
                    bindings.push(name, value, &mut receiver.mutability, true, &TokenStream::new());
                }
                FnArg::Typed(typed) => {
                    let lifetime = match types::bare(&typed.ty) {
                        Type::Reference(reference) => reference.lifetime.as_ref(),
                        _ => None,
                    };
                    let value = ValueFacts::of(WrittenType { ty: &typed.ty, generics })
                        .with_result(result, lifetime, !self_takes_elided);
                    bindings.add_pattern(&mut typed.pat, value, true, &inherited(&typed.attrs));
                }
            }
        }
        bindings
    }

    pub fn add_lets(&mut self, statements: &'a mut [Stmt]) {
        for statement in statements {
            let Stmt::Local(local) = statement else {
                continue;
            };
            let value = match local.init.as_ref().map(|init| &*init.expr) {
                // `let x = x;`
                Some(Expr::Path(path)) => (path.path.get_ident().and_then(|name| self.find(name)))
                    .map_or(ValueFacts::UNKNOWN, |same| same.value),
                Some(Expr::Reference(reference)) if reference.mutability.is_none() => {
                    ValueFacts::COPIED
                }
                Some(Expr::Reference(_)) => ValueFacts::MUT_REF,
                _ => ValueFacts::UNKNOWN,
            };
            self.add_pattern(&mut local.pat, value, true, &inherited(&local.attrs));
        }
    }

    pub fn find(&self, name: &Ident) -> Option<&Binding<'a>> {
        self.0.iter().find(|binding| binding.name == *name)
    }

    fn add_pattern(
        &mut self,
        pattern: &'a mut Pat,
        value: ValueFacts<'a>,
        takes_mut: bool,
        attributes: &TokenStream,
    ) {
        let parts: Vec<&'a mut Pat> = match pattern {
            Pat::Ident(variable) if is_capitalised(&variable.ident) && !takes_mut => return,
            Pat::Ident(variable) if variable.by_ref.is_some() => {
                let value = if variable.mutability.is_some() {
                    ValueFacts::MUT_REF
                } else {
                    ValueFacts::COPIED
                };
                return self.insert(Binding::fixed(variable.ident.clone(), value, attributes));
            }
            Pat::Ident(variable) => {
                return self.push(
                    variable.ident.clone(),
                    value,
                    &mut variable.mutability,
                    takes_mut,
                    attributes,
                );
            }
            Pat::Type(typed) => {
                let generics = value.written.and_then(|written| written.generics);
                let value = ValueFacts::of(WrittenType { ty: &typed.ty, generics });
                return self.add_pattern(&mut typed.pat, value, takes_mut, attributes);
            }
            Pat::Paren(paren) => {
                return self.add_pattern(&mut paren.pat, value, takes_mut, attributes);
            }
            Pat::Reference(reference) => {
                return self.add_pattern(&mut reference.pat, ValueFacts::COPIED, false, attributes);
            }
            Pat::Struct(fields) => {
                for field in &mut fields.fields {
                    let own = inherited(&field.attrs);
                    let (part, is_owned) = (value.part(None), value.is_owned());
                    self.add_pattern(&mut field.pat, part, is_owned, &code!(#attributes #own));
                }
                return;
            }
            Pat::Slice(slice) => slice.elems.iter_mut().collect(),
            Pat::Tuple(tuple) => tuple.elems.iter_mut().collect(),
            Pat::TupleStruct(tuple) => tuple.elems.iter_mut().collect(),
            _ => return,
        };
        let count = parts.len();
        for (at, part) in parts.into_iter().enumerate() {
            self.add_pattern(part, value.part(Some((at, count))), value.is_owned(), attributes);
        }
    }

    fn push(
        &mut self,
        name: Ident,
        value: ValueFacts<'a>,
        mutability: &'a mut Option<Token![mut]>,
        takes_mut: bool,
        attributes: &TokenStream,
    ) {
        let declared_mut = mutability.as_ref().map(|token| token.span);
        let mutability = (takes_mut || declared_mut.is_some()).then_some(mutability);
        self.insert(Binding {
            declared_mut,
            mutability,
            ..Binding::fixed(name, value, attributes)
        });
    }

    /// A binding shadows an earlier one of its name, unless `cfg` chooses between them.
    fn insert(&mut self, binding: Binding<'a>) {
        let (condition, has_cfg) =
            (binding.attributes.to_string(), has_word(&binding.attributes, "cfg"));
        self.0.retain(|earlier| {
            earlier.name != binding.name || (has_cfg && earlier.attributes.to_string() != condition)
        });
        self.0.push(binding);
    }
}

impl<'a> Binding<'a> {
    fn fixed(name: Ident, value: ValueFacts<'a>, attributes: &TokenStream) -> Self {
        Self {
            name,
            kind: value.kind,
            value,
            declared_mut: None,
            mutability: None,
            attributes: attributes.clone(),
        }
    }

    /// Whether it is `mut`, by the user's word or the macro's.
    pub fn is_mutable(&self) -> bool {
        self.mutability.as_ref().is_some_and(|slot| slot.is_some())
    }

    /// Declares it `mut` on the macro's behalf, which no lint reports as unused.
    pub fn make_mutable(&mut self) -> bool {
        let span = proc_macro2::Span::mixed_site().located_at(self.name.span());
        self.mutability.as_mut().map(|slot| **slot = Some(Token![mut](span))).is_some()
    }
}

fn inherited(attributes: &[Attribute]) -> TokenStream {
    let applies = |attribute: &&Attribute| {
        attribute.path().is_ident("cfg") || attribute.path().is_ident("allow")
    };
    attributes.iter().filter(applies).map(ToTokens::to_token_stream).collect()
}
