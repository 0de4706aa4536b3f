//! The variables that an attempt starts with: the arguments, and any `let`s before its block.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Attribute, Expr, FnArg, Generics, Pat, ReceiverKind, Signature, Stmt, Token, Type};

use super::types::{self, bounds_of};
use crate::tokens::{any_word, has_word, is_capitalised};

/// What a variable's type, as written, says about giving it to several attempts.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Kind {
    /// A shared reference or a primitive.
    Copied,
    /// `&mut T`.
    Unique,
    /// `Pin<&mut T>` or `Option<&mut T>`, which methods and patterns may consume unseen.
    WrappedUnique,
    /// `Option` or `Result`, whose methods mostly take `self`, or an iterator.
    ConsumedByMethods,
    /// `FnOnce`.
    ConsumedByCall,
    /// `Box`, which `*` can move out of.
    Boxed,
    /// Such as `impl AsRef<Path>`: not `Clone`, but a reference does as well.
    Lendable,
    Other,
}

pub struct Binding<'a> {
    pub name: Ident,
    pub kind: Kind,
    /// Whether a shared borrow of it is certain to be `Send`.
    pub is_sync: bool,
    /// The user's own `mut`.
    pub declared_mut: Option<proc_macro2::Span>,
    /// Where a `mut` can be written. `None` where that might change the binding's mode.
    pub mutability: Option<&'a mut Option<Token![mut]>>,
    /// Its `cfg` and `allow` attributes, which a rebinding needs too.
    pub attributes: TokenStream,
}

#[derive(Default)]
pub struct Bindings<'a>(pub Vec<Binding<'a>>);

/// What is known about the value that a pattern is matched against.
#[derive(Clone, Copy)]
struct Source {
    kind: Kind,
    is_sync: bool,
    /// Whether it is certain not to be matched through a reference.
    is_owned: bool,
}

impl Source {
    const UNKNOWN: Self = Self { kind: Kind::Other, is_sync: false, is_owned: false };
    const COPIED: Self = Self { kind: Kind::Copied, is_sync: true, is_owned: false };
    const UNIQUE: Self = Self { kind: Kind::Unique, ..Self::UNKNOWN };

    fn of(ty: &Type, generics: &Generics) -> Self {
        let is_unique = |ty: &Type| matches!(types::bare(ty), Type::Reference(reference) if reference.mutability.is_some());
        let bounds = bounds_of(ty, generics);
        let kind = match types::bare(ty) {
            Type::Reference(_) if is_unique(ty) => Kind::Unique,
            Type::Reference(_) | Type::FnPtr(_) | Type::Ptr(_) => Kind::Copied,
            _ if types::is_primitive(ty) => Kind::Copied,
            _ if types::is_named(ty, &["Pin", "Option"])
                && types::type_arguments(ty).into_iter().any(is_unique) =>
            {
                Kind::WrappedUnique
            }
            _ if types::is_named(ty, &["Option", "Result"]) => Kind::ConsumedByMethods,
            _ if has_word(&bounds, "FnOnce") || has_word(&bounds, "AsyncFnOnce") => {
                Kind::ConsumedByCall
            }
            _ if any_word(&bounds, &|word| word == "Iterator" || word == "ExactSizeIterator") => {
                Kind::ConsumedByMethods
            }
            _ if types::is_named(ty, &["Box"]) => Kind::Boxed,
            _ if types::works_by_reference(ty, generics) => Kind::Lendable,
            _ => Kind::Other,
        };
        Self {
            kind,
            is_sync: kind == Kind::Copied || types::is_sync(ty) || has_word(&bounds, "Sync"),
            is_owned: !matches!(kind, Kind::Copied | Kind::Unique),
        }
    }
}

impl<'a> Bindings<'a> {
    pub fn of_arguments(signature: &'a mut Signature) -> Self {
        let mut bindings = Self::default();
        for argument in &mut signature.inputs {
            match argument {
                FnArg::Receiver(receiver) => {
                    let source = match &receiver.kind {
                        ReceiverKind::Reference(_, _, None) => Source::COPIED,
                        ReceiverKind::Reference(_, _, Some(_)) => Source::UNIQUE,
                        ReceiverKind::Typed(_, ty) => Source::of(ty, &signature.generics),
                        _ => Source::UNKNOWN,
                    };
                    let name = Ident::new("self", receiver.self_token.span);
                    bindings.push(
                        name,
                        source,
                        &mut receiver.mutability,
                        true,
                        &TokenStream::new(),
                    );
                }
                FnArg::Typed(typed) => {
                    let source = Source::of(&typed.ty, &signature.generics);
                    bindings.add_pattern(&mut typed.pat, source, true, &inherited(&typed.attrs));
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
            let source = match local.init.as_ref().map(|init| &*init.expr) {
                // `let x = x;`
                Some(Expr::Path(path)) => {
                    (path.path.get_ident().and_then(|name| self.find(name))).map_or(
                        Source::UNKNOWN,
                        |same| Source { kind: same.kind, is_sync: same.is_sync, is_owned: false },
                    )
                }
                Some(Expr::Reference(reference)) if reference.mutability.is_none() => {
                    Source::COPIED
                }
                _ => Source::UNKNOWN,
            };
            self.add_pattern(&mut local.pat, source, true, &inherited(&local.attrs));
        }
    }

    pub fn find(&self, name: &Ident) -> Option<&Binding<'a>> {
        self.0.iter().find(|binding| binding.name == *name)
    }

    fn add_pattern(
        &mut self,
        pattern: &'a mut Pat,
        source: Source,
        takes_mut: bool,
        attributes: &TokenStream,
    ) {
        let parts: Vec<&'a mut Pat> = match pattern {
            Pat::Ident(variable) if is_capitalised(&variable.ident) && !takes_mut => return,
            Pat::Ident(variable) if variable.by_ref.is_some() => {
                let source =
                    if variable.mutability.is_some() { Source::UNIQUE } else { Source::COPIED };
                return self.insert(Binding::fixed(variable.ident.clone(), source, attributes));
            }
            Pat::Ident(variable) => {
                return self.push(
                    variable.ident.clone(),
                    source,
                    &mut variable.mutability,
                    takes_mut,
                    attributes,
                );
            }
            Pat::Type(typed) => {
                let source = Source::of(&typed.ty, &Generics::default());
                return self.add_pattern(&mut typed.pat, source, takes_mut, attributes);
            }
            Pat::Paren(paren) => {
                return self.add_pattern(&mut paren.pat, source, takes_mut, attributes);
            }
            Pat::Reference(reference) => {
                return self.add_pattern(&mut reference.pat, Source::COPIED, false, attributes);
            }
            Pat::Slice(slice) => slice.elems.iter_mut().collect(),
            Pat::Tuple(tuple) => tuple.elems.iter_mut().collect(),
            Pat::TupleStruct(tuple) => tuple.elems.iter_mut().collect(),
            Pat::Struct(fields) => fields.fields.iter_mut().map(|field| &mut *field.pat).collect(),
            _ => return,
        };
        let of_part = if matches!(source.kind, Kind::Copied | Kind::Unique) {
            source
        } else {
            Source::UNKNOWN
        };
        for part in parts {
            self.add_pattern(part, of_part, source.is_owned, attributes);
        }
    }

    fn push(
        &mut self,
        name: Ident,
        source: Source,
        mutability: &'a mut Option<Token![mut]>,
        takes_mut: bool,
        attributes: &TokenStream,
    ) {
        let declared_mut = mutability.as_ref().map(|token| token.span);
        let mutability = (takes_mut || declared_mut.is_some()).then_some(mutability);
        self.insert(Binding {
            declared_mut,
            mutability,
            ..Binding::fixed(name, source, attributes)
        });
    }

    /// A binding shadows an earlier one of its name, unless `cfg` chooses between them.
    fn insert(&mut self, binding: Binding<'a>) {
        let condition = binding.attributes.to_string();
        self.0.retain(|earlier| {
            earlier.name != binding.name
                || (condition.contains("cfg") && earlier.attributes.to_string() != condition)
        });
        self.0.push(binding);
    }
}

impl Binding<'_> {
    fn fixed(name: Ident, source: Source, attributes: &TokenStream) -> Self {
        Self {
            name,
            kind: source.kind,
            is_sync: source.is_sync,
            declared_mut: None,
            mutability: None,
            attributes: attributes.clone(),
        }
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
