//! What a variable's type, as written, says about giving it to several attempts.

use proc_macro2::Ident;
use syn::{GenericArgument, Generics, Type, TypeParamBound};

use super::types;
use crate::tokens::has_word;

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Kind {
    /// A shared reference or a primitive.
    Copied,
    /// `&mut T`.
    MutRef,
    /// `Pin<&mut T>` or `Option<&mut T>`, which a method or a pattern may move with no sign of it.
    WrappedMutRef,
    /// `Option` or `Result`, whose methods mostly take `self`, or an iterator.
    ConsumedByMethods,
    /// `FnOnce`.
    ConsumedByCall,
    /// `Box`, which `*` can move out of.
    Boxed,
    /// `Arc` or `Rc`, which nothing can be moved out of.
    RefCounted,
    Other,
}

/// A type as the signature spells it. An alias is only a name here.
#[derive(Clone, Copy)]
pub struct WrittenType<'a> {
    pub ty: &'a Type,
    /// The function's generics, where they are at hand.
    pub generics: Option<&'a Generics>,
}

impl<'a> WrittenType<'a> {
    pub fn bounds(self) -> Vec<&'a TypeParamBound> {
        types::bounds(self.ty, self.generics)
    }

    pub fn has_bound(self, names: &[&str]) -> bool {
        let mut traits = self.bounds().into_iter().filter_map(types::trait_of);
        traits.any(|it| names.iter().any(|name| it.ident == name))
    }

    pub fn kind(self) -> Kind {
        let ty = self.ty;
        let is_mut_ref = |ty: &Type| matches!(types::bare(ty), Type::Reference(reference) if reference.mutability.is_some());
        let name = types::last_segment(ty).map(|last| last.ident.to_string()).unwrap_or_default();
        match (types::bare(ty), name.as_str()) {
            (Type::Reference(_), _) if is_mut_ref(ty) => Kind::MutRef,
            (Type::Reference(_) | Type::FnPtr(_) | Type::Ptr(_), _) => Kind::Copied,
            _ if types::is_primitive(ty) => Kind::Copied,
            (_, "Pin" | "Option") if types::type_arguments(ty).into_iter().any(is_mut_ref) => {
                Kind::WrappedMutRef
            }
            (_, "Option" | "Result") => Kind::ConsumedByMethods,
            (_, "Box") => Kind::Boxed,
            (_, "Arc" | "Rc") => Kind::RefCounted,
            _ if self.has_bound(&["FnOnce", "AsyncFnOnce"]) => Kind::ConsumedByCall,
            _ if self.has_bound(&["Iterator", "ExactSizeIterator", "DoubleEndedIterator"]) => {
                Kind::ConsumedByMethods
            }
            _ => Kind::Other,
        }
    }

    /// Whether a reference might be passed in its place: it is generic, and need not be `'static`.
    /// The runtime cannot check the second part, since method lookup ignores lifetimes.
    pub fn can_be_lent(self) -> bool {
        let is_static = |bound: &&TypeParamBound| matches!(bound, TypeParamBound::Lifetime(lifetime) if lifetime.ident == "static");
        self.is_generic() && !self.has_bound(&["Any"]) && !self.bounds().iter().any(is_static)
    }

    /// The `T`, if it is generic and all that can be done with it is `Into<T>`.
    pub fn conversion_target(self) -> Option<&'a Type> {
        let mut traits = (self.bounds().into_iter().filter_map(types::trait_of)).filter(|it| {
            ["Send", "Sized", "Sync", "Unpin"].iter().all(|marker| it.ident != marker)
        });
        let only = traits.next().filter(|it| it.ident == "Into" && self.is_generic())?;
        match (types::arguments(only).next()?, traits.next()) {
            (GenericArgument::Type(target), None) if !has_word(target, "impl") => Some(target),
            _ => None,
        }
    }

    /// Whether it is `impl Trait` or the function's own type parameter. One of an enclosing `impl`
    /// may have bounds that cannot be seen.
    fn is_generic(self) -> bool {
        matches!(types::bare(self.ty), Type::ImplTrait(_)) || self.parameter().is_some()
    }

    /// Its name, if it is a type parameter of the function itself.
    pub fn parameter(self) -> Option<&'a Ident> {
        let Type::Path(named) = types::bare(self.ty) else {
            return None;
        };
        let name = named.path.get_ident()?;
        self.generics?.type_params().any(|parameter| parameter.ident == *name).then_some(name)
    }
}
