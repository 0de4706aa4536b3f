//! What a method's name suggests that it needs of its receiver.

use syn::{Expr, ExprMethodCall};

use super::{Need, Usage, Variable};
use crate::analyse::Kind;

/// The methods of `Option`, `Result` and iterators that take a reference, by how they begin.
const BORROWING_METHODS: &[&str] = &[
    "as_",
    "is_",
    "iter",
    "clone",
    "take",
    "replace",
    "insert",
    "get_or_",
    "eq",
    "ne",
    "cmp",
    "partial_cmp",
    "to_",
    "len",
    "size_hint",
    "next",
];

/// The methods that take `self` on an `Option` or a `Result`, by how they begin. They mark the
/// fields whose type is worth a look.
const CONSUMING_METHODS: &[&str] = &[
    "and",
    "context",
    "err",
    "expect",
    "filter",
    "flatten",
    "inspect",
    "is_none_or",
    "is_ok_and",
    "is_some_and",
    "map",
    "ok",
    "or",
    "transpose",
    "unwrap",
    "with_context",
    "xor",
    "zip",
];

/// When awaited, these show a stream whose trait the runtime cannot name.
pub(super) const STREAM_METHODS: &[&str] =
    &["next", "read_exact", "read_line", "read_to_end", "read_to_string", "try_next", "write_all"];

/// The methods that let a `&File` be read or written without being `mut`.
const SHARING_METHODS: &[&str] = &["as_ref", "bytes", "chain", "clone", "take", "try_clone"];

impl Usage {
    pub(super) fn note_awaited(&mut self, future: &Expr) {
        let Expr::MethodCall(call) = future else {
            return;
        };
        if let Some(variable) = self.variable_in(&call.receiver) {
            variable.used.is_awaited_as_stream |=
                STREAM_METHODS.iter().any(|name| call.method == name);
        }
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) {
        let method = call.method.to_string();
        let begins_with = |starts: &[&str]| starts.iter().any(|start| method.starts_with(start));
        let mut takes_self = method == "into" || method == "try_into";
        if let Some(Variable { kind, used, .. }) = self.variable_in(&call.receiver) {
            takes_self |= *kind == Kind::ConsumedByMethods && !begins_with(BORROWING_METHODS);
            used.is_handed_on |= SHARING_METHODS.contains(&method.as_str());
        }
        let need = if method.starts_with("into_") {
            Need::Conversion
        } else if takes_self {
            Need::Value
        } else {
            Need::Receiver { may_consume: begins_with(CONSUMING_METHODS) }
        };
        self.expression(&call.receiver, need);
        self.values(&call.args);
    }
}
