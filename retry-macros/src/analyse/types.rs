//! What can be told about a type from the way it is written.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{
    GenericArgument, Generics, PathArguments, PathSegment, Type, TypeParamBound, WherePredicate,
};

use crate::tokens::is_screaming;

const PRIMITIVES: &[&str] = &[
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32",
    "u64", "u128", "usize",
];
const ALWAYS_SYNC: &[&str] = &["str", "String", "PathBuf", "Duration", "Arc"];
const SYNC_IF_CONTENTS_ARE: &[&str] =
    &["Box", "BTreeMap", "BTreeSet", "HashMap", "HashSet", "Option", "Vec", "VecDeque"];

/// The macro cannot see the generics of an enclosing `impl`, so it takes a short name in capitals,
/// such as `T` or `DB`, for one.
pub fn names_a_parameter(name: &Ident, generics: &Generics) -> bool {
    (is_screaming(name) && name.to_string().len() <= "DB".len())
        || generics.type_params().any(|parameter| parameter.ident == *name)
}

/// `ty` without parentheses, visible or not.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

pub fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match bare(ty) {
        Type::Path(named) => named.path.segments.last(),
        _ => None,
    }
}

pub fn is_named(ty: &Type, names: &[&str]) -> bool {
    last_segment(ty).is_some_and(|last| names.contains(&last.ident.to_string().as_str()))
}

pub fn arguments(segment: &PathSegment) -> impl Iterator<Item = &GenericArgument> {
    let bracketed = match &segment.arguments {
        PathArguments::AngleBracketed(bracketed) => Some(&bracketed.args),
        _ => None,
    };
    bracketed.into_iter().flatten()
}

pub fn type_arguments(ty: &Type) -> Vec<&Type> {
    let types =
        last_segment(ty).into_iter().flat_map(arguments).filter_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(ty),
            _ => None,
        });
    types.collect()
}

pub fn is_primitive(ty: &Type) -> bool {
    is_named(ty, PRIMITIVES)
}

/// True only when it is certain. (An `Arc` is `Sync` whenever it is `Send`.)
pub fn is_sync(ty: &Type) -> bool {
    match bare(ty) {
        Type::Array(array) => is_sync(&array.elem),
        Type::Slice(slice) => is_sync(&slice.elem),
        Type::Tuple(tuple) => tuple.elems.iter().all(is_sync),
        Type::Reference(reference) => reference.mutability.is_none() || is_sync(&reference.elem),
        _ if is_named(ty, SYNC_IF_CONTENTS_ARE) => type_arguments(ty).into_iter().all(is_sync),
        _ => is_primitive(ty) || is_named(ty, ALWAYS_SYNC),
    }
}

/// The bounds that `ty` is declared with, as `impl Trait`, as `dyn Trait` or in `generics`.
pub fn bounds<'a>(
    ty: &'a Type,
    generics: impl Into<Option<&'a Generics>>,
) -> Vec<&'a TypeParamBound> {
    match bare(ty) {
        Type::ImplTrait(opaque) => return opaque.bounds.iter().collect(),
        Type::TraitObject(object) => return object.bounds.iter().collect(),
        _ => {}
    }
    let Some(generics) =
        generics.into().filter(|it| !it.params.is_empty() || it.where_clause.is_some())
    else {
        return Vec::new();
    };
    let name = ty.to_token_stream().to_string();
    let inline = generics
        .type_params()
        .filter(|parameter| parameter.ident == name)
        .map(|parameter| &parameter.bounds);
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let in_where = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(bound) if bound.bounded_ty.to_token_stream().to_string() == name => {
            Some(&bound.bounds)
        }
        _ => None,
    });
    inline.chain(in_where).flatten().collect()
}

pub fn bounds_of(ty: &Type, generics: &Generics) -> TokenStream {
    bounds(ty, generics).into_iter().map(ToTokens::to_token_stream).collect()
}

pub fn trait_of(bound: &TypeParamBound) -> Option<&PathSegment> {
    match bound {
        TypeParamBound::Trait(bound) => bound.path.segments.last(),
        _ => None,
    }
}

/// Whether `ty` is written with a reference or a lifetime other than `'static`.
pub fn borrows(ty: &dyn ToTokens) -> bool {
    let text = ty.to_token_stream().to_string().replace("& 'static", "").replace("&'static", "");
    text.replace("'static", "").contains(['&', '\''])
}
