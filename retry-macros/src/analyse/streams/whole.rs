//! Whether an argument is itself a stream or a buffer, as far as its written type shows.

use quote::ToTokens;
use syn::Type;

use super::{Evidence, Subject};
use crate::analyse::kind::WrittenType;
use crate::analyse::usage::Use;
use crate::analyse::{Binding, Change, Kind, types};

const BUFFERS: &[&str] = &["BytesMut", "String", "Vec", "VecDeque"];
/// Each also with `Ext` after it.
const FOREIGN_TRAITS: &[&str] =
    &["AsyncBufRead", "AsyncRead", "AsyncWrite", "Buf", "BufMut", "Sink", "Stream", "TryStream"];
/// The types that can be read or written through `&`. Other shared references need no check.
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

/// `None` where the argument needs no check.
pub fn check(binding: &Binding<'_>, used: Use, change: Change) -> Option<(Subject, Evidence)> {
    let handle = shared_handle(binding);
    // Even `iter` lets the files in a slice be read.
    let change = if handle.is_some() { change.max(Change::Elements) } else { change };
    match (binding.kind, handle) {
        (Kind::MutRef, _) => Some((Subject::Referent, evidence(binding, used, change)?)),
        (Kind::WrappedMutRef, _) => {
            Some((Subject::WrappedReferent, evidence(binding, used, change)?))
        }
        (_, None) => Some((Subject::WrappedReferent, Evidence::ByType(change))),
        (_, Some(handle)) => may_advance_handle(binding, used).then(|| {
            (Subject::SharedHandle(handle.to_token_stream()), Evidence::ByType(Change::Unknown))
        }),
    }
}

/// For an argument that is written with `&mut`. `None` where the body's use of it is harmless.
fn evidence(binding: &Binding<'_>, used: Use, change: Change) -> Option<Evidence> {
    let written = binding.value.written;
    if let Some((written, referent)) = written.and_then(|it| Some((it, referent(it.ty)?))) {
        let is_buffer = types::is_named(referent, BUFFERS)
            || WrittenType { ty: referent, ..written }.has_bound(&["Extend"]);
        if is_buffer && change >= Change::Unknown {
            return Some(Evidence::KnownBuffer);
        }
        let element = element(referent);
        let has_plain_elements = element.map_or(is_buffer, types::is_primitive);
        if has_plain_elements || (element.is_some() && change == Change::Nothing) {
            return None;
        }
    }
    let is_known = used.is_awaited_as_stream || written.is_some_and(is_named_as_stream);
    Some(if is_known { Evidence::KnownStream } else { Evidence::ByType(change) })
}

fn may_advance_handle(binding: &Binding<'_>, used: Use) -> bool {
    let is_mut = binding.declared_mut.is_some();
    let is_shared = matches!(binding.kind, Kind::Copied | Kind::RefCounted)
        || binding.value.written.is_some_and(|written| types::borrows(written.ty));
    // An owned `File` that needs a copy is refused already, for not being `Clone`.
    let is_refused = !is_shared && (is_mut || used.consumed);
    !is_refused && (is_mut || used.is_passed_on)
}

/// Whether its type leaves room for a stream or a buffer that outlasts an attempt.
pub fn may_be_stream(binding: &Binding<'_>) -> bool {
    let ty = binding.value.written.map(|written| types::bare(written.ty));
    match (binding.kind, ty) {
        _ if binding.value.is_receiver => false,
        (Kind::MutRef, Some(Type::Reference(reference))) => match types::bare(&reference.elem) {
            Type::Array(array) => !types::is_primitive(&array.elem),
            Type::Slice(slice) => !types::is_primitive(&slice.elem),
            referent => !types::is_primitive(referent),
        },
        (Kind::MutRef | Kind::WrappedMutRef, _) => true,
        // An alias of a `&mut` has a lifetime, and so has a struct that holds one.
        (Kind::Other, Some(ty @ (Type::Path(_) | Type::Tuple(_)))) if types::borrows(ty) => true,
        (Kind::Other, None) => binding.value.may_be_mut_ref,
        _ => shared_handle(binding).is_some(),
    }
}

/// The `File` of `File`, `&File`, `Arc<File>`, `Option<&File>` or `&[File]`.
pub fn shared_handle<'a>(binding: &Binding<'a>) -> Option<&'a Type> {
    let ty = innermost(binding.value.written.filter(|_| !binding.value.is_receiver)?.ty);
    types::is_named(ty, SHARED_HANDLES).then_some(ty)
}

fn is_named_as_stream(written: WrittenType<'_>) -> bool {
    let ty = innermost(written.ty);
    WrittenType { ty, ..written }.bounds().into_iter().filter_map(types::trait_of).any(|bound| {
        let name = bound.ident.to_string();
        FOREIGN_TRAITS.contains(&name.trim_end_matches("Ext"))
    }) || types::last_segment(ty).is_some_and(|last| {
        let name = last.ident.to_string();
        name.ends_with("Stream") || name == "Streaming"
    })
}

/// The `T` of `&mut T`, `Option<&mut T>` or `Pin<&mut T>`.
fn referent(ty: &Type) -> Option<&Type> {
    match types::bare(ty) {
        Type::Reference(reference) => Some(&reference.elem),
        wrapper => referent(types::type_arguments(wrapper).first()?),
    }
}

fn element(collection: &Type) -> Option<&Type> {
    match types::bare(collection) {
        Type::Array(array) => Some(&array.elem),
        Type::Slice(slice) => Some(&slice.elem),
        ty if types::is_named(ty, BUFFERS) => types::type_arguments(ty).first().copied(),
        _ => None,
    }
}

/// `ty` without the references, pointers and collections around it.
fn innermost(ty: &Type) -> &Type {
    let inner = match types::bare(ty) {
        Type::Reference(reference) => Some(&*reference.elem),
        ty if types::is_named(ty, &["Arc", "Box", "Option", "Pin", "Rc"]) => {
            types::type_arguments(ty).first().copied()
        }
        ty => element(ty),
    };
    inner.map_or(types::bare(ty), innermost)
}
