//! The type that one attempt gives.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{
    Error, GenericArgument, Lifetime, PathArguments, Result, ReturnType, Signature, Type,
    TypeParamBound, TypePath,
};

use super::{ErrorFamily, ErrorType, types};
use crate::tokens::{has_word, is_capitalised};

pub struct Returns {
    /// With `impl Trait` erased to `_`, so that it can be written inside the body.
    pub ty: TokenStream,
    /// Whether it is written as a `Result`, and so needs no converting to one.
    pub is_result: bool,
    pub error: ErrorType,
    /// The error type, if it is a module's path with no parameters, such as `io::Error`.
    pub named_error: Option<TokenStream>,
    pub family: ErrorFamily,
    pub borrows: bool,
}

impl Returns {
    /// `of_future` says that the function returns a future, whose output is what is wanted.
    pub fn new(signature: &Signature, of_future: bool) -> Result<Self> {
        let ReturnType::Type(_, written) = &signature.output else {
            return Err(returns_nothing(&signature.ident));
        };
        let output = if of_future { written_output(written) } else { Some(&**written) };
        let ty = match output {
            Some(Type::Tuple(unit)) if unit.elems.is_empty() => {
                return Err(returns_nothing(&signature.ident));
            }
            Some(output) => erased(output)?,
            None => {
                let future = erased(written)?;
                code!(<#future as ::core::future::Future>::Output)
            }
        };
        // The last argument of an alias such as `BoxFuture<'a, T>` is taken to be its output.
        let result = output.or_else(|| types::type_arguments(written).pop());
        let written_error = match result.map(types::type_arguments).as_deref() {
            Some([_, error]) => Some(*error),
            _ => None,
        };
        let error =
            written_error.map_or(ErrorType::Plain, |ty| ErrorType::of(ty, &signature.generics));
        let named_error =
            written_error.filter(|ty| is_module_path(ty)).map(ToTokens::to_token_stream);
        let is_result = output.is_some_and(|ty| types::is_named(ty, &["Result"]));
        let family = written_error.or(result).map_or(ErrorFamily::MayBeReport, ErrorFamily::of);
        Ok(Self { ty, is_result, error, named_error, family, borrows: types::borrows(&result) })
    }

    /// The type of a `retrying!`, which a closure may state.
    pub fn of_snippet(output: &ReturnType) -> Result<Self> {
        match output {
            ReturnType::Type(..) => Self::new(&syn::parse_quote!(fn code() #output), false),
            ReturnType::Default => Ok(Self {
                ty: code!(_),
                is_result: false,
                error: ErrorType::Plain,
                named_error: None,
                family: ErrorFamily::MayBeReport,
                borrows: false,
            }),
        }
    }
}

/// No type parameter of an enclosing `impl` can be part of such a type.
fn is_module_path(ty: &Type) -> bool {
    let Type::Path(TypePath { qself: None, path, .. }) = types::bare(ty) else { return false };
    let is_in_module = path.segments.len() > 1 && !is_capitalised(&path.segments[0].ident);
    is_in_module && path.segments.iter().all(|segment| segment.arguments.is_none())
}

/// How a function's result borrows from an argument.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum ResultBorrow {
    /// `&T`
    Shared,
    /// `Transaction<'_>`
    InNamedType,
    /// `&mut T`
    Mutable,
}

/// What the caller gets in the end, from a future too.
pub fn result_of(output: &ReturnType) -> Option<&Type> {
    match output {
        ReturnType::Type(_, ty) if is_future(ty) => {
            written_output(ty).or_else(|| types::type_arguments(ty).pop())
        }
        ReturnType::Type(_, ty) => Some(ty),
        ReturnType::Default => None,
    }
}

/// The strongest borrow in `ty` whose lifetime passes `is_lent`. An elided one is `None`.
pub fn borrow_in(ty: &Type, is_lent: &dyn Fn(Option<&Lifetime>) -> bool) -> Option<ResultBorrow> {
    let lends = |lifetime: Option<&Lifetime>| is_lent(lifetime.filter(|it| it.ident != "_"));
    match types::bare(ty) {
        Type::Reference(reference) if lends(reference.lifetime.as_ref()) => {
            Some(if reference.mutability.is_some() {
                ResultBorrow::Mutable
            } else {
                ResultBorrow::Shared
            })
        }
        Type::Tuple(tuple) => tuple.elems.iter().filter_map(|part| borrow_in(part, is_lent)).max(),
        _ => types::arguments(types::last_segment(ty)?)
            .filter_map(|argument| match argument {
                GenericArgument::Lifetime(it) => {
                    lends(Some(it)).then_some(ResultBorrow::InNamedType)
                }
                GenericArgument::Type(ty) => borrow_in(ty, is_lent),
                _ => None,
            })
            .max(),
    }
}

/// Whether `ty` holds a value of the type parameter `name`, and not only one of its associated types.
pub fn holds_parameter(ty: &Type, name: &proc_macro2::Ident) -> bool {
    match types::bare(ty) {
        Type::Path(named) if named.path.is_ident(name) => true,
        Type::Tuple(tuple) => tuple.elems.iter().any(|part| holds_parameter(part, name)),
        _ => types::type_arguments(ty).into_iter().any(|part| holds_parameter(part, name)),
    }
}

fn returns_nothing(name: &proc_macro2::Ident) -> Error {
    let problem = format!(
        "`{name}` returns nothing, so `#[retry]` cannot tell when it fails; return a `Result` or an `Option`"
    );
    Error::new(name.span(), problem)
}

/// Whether `ty` is visibly a future.
pub fn is_future(ty: &Type) -> bool {
    written_output(ty).is_some()
        || types::last_segment(ty).is_some_and(|last| last.ident.to_string().ends_with("Future"))
}

/// The `T` of `impl Future<Output = T>` or `Pin<Box<dyn Future<Output = T>>>`.
fn written_output(ty: &Type) -> Option<&Type> {
    let bounds = match types::bare(ty) {
        Type::ImplTrait(opaque) => &opaque.bounds,
        Type::TraitObject(object) => &object.bounds,
        _ if types::is_named(ty, &["Pin", "Box"]) => {
            return written_output(types::type_arguments(ty).first()?);
        }
        _ => return None,
    };
    let traits = bounds.iter().filter_map(types::trait_of);
    traits.flat_map(types::arguments).find_map(|argument| match argument {
        GenericArgument::AssocType(associated) if associated.ident == "Output" => {
            Some(&associated.ty)
        }
        _ => None,
    })
}

fn erased(ty: &Type) -> Result<TokenStream> {
    let tokens = ty.to_token_stream();
    if !has_word(&tokens, "impl") {
        return Ok(tokens);
    }
    let mut copy: Type = syn::parse2(tokens)?;
    erase(&mut copy);
    Ok(copy.into_token_stream())
}

fn erase(ty: &mut Type) {
    match ty {
        Type::ImplTrait(opaque) => *ty = Type::Verbatim(code_at!(opaque.impl_token.span=> _)),
        Type::Array(array) => erase(&mut array.elem),
        Type::Group(group) => erase(&mut group.elem),
        Type::Paren(paren) => erase(&mut paren.elem),
        Type::Reference(reference) => erase(&mut reference.elem),
        Type::Slice(slice) => erase(&mut slice.elem),
        Type::Tuple(tuple) => tuple.elems.iter_mut().for_each(erase),
        Type::Path(named) => erase_in_path(&mut named.path),
        Type::TraitObject(object) => {
            for bound in &mut object.bounds {
                if let TypeParamBound::Trait(bound) = bound {
                    erase_in_path(&mut bound.path);
                }
            }
        }
        _ => {}
    }
}

fn erase_in_path(path: &mut syn::Path) {
    for segment in &mut path.segments {
        let PathArguments::AngleBracketed(bracketed) = &mut segment.arguments else {
            continue;
        };
        for argument in &mut bracketed.args {
            match argument {
                GenericArgument::Type(ty) => erase(ty),
                GenericArgument::AssocType(associated) => erase(&mut associated.ty),
                _ => {}
            }
        }
    }
}
