//! Finding the readers, writers, iterators and streams that a failed attempt would leave part-way.
//!
//! The runtime decides by type wherever it can name the trait. Names are the only evidence of the
//! traits in crates that it does not depend on.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::Type;

use super::kind::Written;
use super::usage::Use;
use super::{Binding, Kind, types};

/// Each also with `Ext` after it.
const FOREIGN_TRAITS: &[&str] =
    &["AsyncBufRead", "AsyncRead", "AsyncWrite", "Buf", "BufMut", "Sink", "Stream", "TryStream"];
/// The types that can be read or written through `&`. This only saves other references a check.
const SHARED_HANDLES: &[&str] = &[
    "ChildStdin",
    "File",
    "NamedTempFile",
    "PipeReader",
    "PipeWriter",
    "Stdin",
    "TcpStream",
    "UnixStream",
];

pub enum Check {
    /// On `T`, for a `&mut T`. `is_known` says that it is a stream, whatever the runtime can see.
    Unique { is_known: bool },
    /// The same, for a type that may wrap a `&mut T`, or be an alias of one.
    Wrapped { is_known: bool },
    /// On `&T`, for this `T`.
    Shared(TokenStream),
}

impl Check {
    pub fn of(binding: &Binding<'_>, used: Use) -> Option<Self> {
        if !may_be_stream(binding) {
            return None;
        }
        let is_known =
            used.is_awaited_as_stream || binding.source.written.is_some_and(is_named_as_stream);
        match (binding.kind, shared_handle(binding)) {
            (Kind::Unique, _) => Some(Self::Unique { is_known }),
            (Kind::WrappedUnique, _) => Some(Self::Wrapped { is_known }),
            (_, None) => Some(Self::Wrapped { is_known: false }),
            (kind, Some(handle)) => {
                let is_mut = binding.declared_mut.is_some();
                // An owned `File` that needs a copy is refused already, for not being `Clone`.
                let is_shared = matches!(kind, Kind::Copied | Kind::Counted)
                    || binding.source.written.is_some_and(|written| types::borrows(written.ty));
                let is_refused = !is_shared && (is_mut || used.consumed);
                (!is_refused && (is_mut || used.is_handed_on))
                    .then(|| Self::Shared(handle.to_token_stream()))
            }
        }
    }
}

/// Whether its type leaves room for a stream that outlasts an attempt.
pub fn may_be_stream(binding: &Binding<'_>) -> bool {
    let ty = binding.source.written.map(|written| types::bare(written.ty));
    match (binding.kind, ty) {
        _ if binding.source.is_receiver => false,
        (Kind::Unique, Some(Type::Reference(reference))) => {
            let target = types::bare(&reference.elem);
            !(matches!(target, Type::Slice(_) | Type::Array(_))
                || types::is_primitive(target)
                || types::is_named(target, &["Vec", "String"]))
        }
        (Kind::Unique | Kind::WrappedUnique, _) => true,
        // An alias of a `&mut` has a lifetime.
        (Kind::Other, Some(ty @ Type::Path(_))) if types::borrows(ty) => true,
        _ => shared_handle(binding).is_some(),
    }
}

/// The `File` of `File`, `&File`, `Arc<File>` or `Option<&File>`.
pub fn shared_handle<'a>(binding: &Binding<'a>) -> Option<&'a Type> {
    let ty = innermost(binding.source.written.filter(|_| !binding.source.is_receiver)?.ty);
    types::is_named(ty, SHARED_HANDLES).then_some(ty)
}

fn is_named_as_stream(written: Written<'_>) -> bool {
    let ty = innermost(written.ty);
    Written { ty, ..written }.bounds().into_iter().filter_map(types::trait_of).any(|bound| {
        let name = bound.ident.to_string();
        FOREIGN_TRAITS.contains(&name.trim_end_matches("Ext"))
    }) || types::last_segment(ty).is_some_and(|last| {
        let name = last.ident.to_string();
        name.ends_with("Stream") || name == "Streaming"
    })
}

fn innermost(ty: &Type) -> &Type {
    match types::bare(ty) {
        Type::Reference(reference) => innermost(&reference.elem),
        ty if types::is_named(ty, &["Arc", "Box", "Option", "Pin", "Rc"]) => {
            types::type_arguments(ty).first().map_or(ty, |inner| innermost(inner))
        }
        ty => ty,
    }
}
