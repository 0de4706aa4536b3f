//! What a method's name suggests that it needs of its receiver.

use syn::{Expr, ExprMethodCall, Type};

use super::{Need, Usage, Variable};
use crate::analyse::{Kind, types};
use crate::tokens::has_word;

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

/// The methods that take `self` on an `Option` or a `Result`, by how they begin. A field that one is
/// called on is cloned, if rustc finds it to be of those types.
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

/// A test for the methods that take `self` on `ty`, if it is one of the usual requests, responses
/// or transactions. Few of those are `Clone`, so rustc would report a moved value and name no fix.
pub(super) fn known_to_take_self(ty: &Type) -> fn(&str) -> bool {
    let name = types::last_segment(ty).map(|last| last.ident.to_string()).unwrap_or_default();
    match name.as_str() {
        "JoinHandle" => |method| method == "join",
        "Query" | "QueryAs" | "QueryScalar" => |it| it == "bind" || it.starts_with("fetch_"),
        "Response" => |method| matches!(method, "bytes_stream" | "error_for_status"),
        "Sender" if has_word(ty, "oneshot") => |method| method == "send",
        "Transaction" => |method| matches!(method, "commit" | "rollback"),
        _ if CLIENT_BUILDERS.iter().any(|builder| name.ends_with(builder)) => |method| {
            let first_word = method.split('_').next().unwrap_or_default();
            let reads = matches!(first_word, "as" | "clone" | "get" | "is" | "to" | "try");
            !(reads || method.ends_with("_ref"))
        },
        _ if name.ends_with("Builder") => |method| method.starts_with("with_"),
        _ => |_| false,
    }
}

/// How the names of the builders in reqwest, ureq and the AWS SDK end.
const CLIENT_BUILDERS: &[&str] = &["ClientBuilder", "FluentBuilder", "RequestBuilder"];

/// When awaited, these show a stream whose trait the runtime cannot name.
pub(super) const STREAM_METHODS: &[&str] =
    &["next", "read_exact", "read_line", "read_to_end", "read_to_string", "try_next", "write_all"];

/// The methods that let a `&File` be read or written without being `mut`.
const SHARING_METHODS: &[&str] =
    &["as_ref", "bytes", "chain", "clone", "iter", "take", "try_clone"];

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
        if let Some(Variable { kind, is_consumed_by, used, .. }) = self.variable_in(&call.receiver)
        {
            takes_self |= *kind == Kind::ConsumedByMethods && !begins_with(BORROWING_METHODS);
            takes_self |= is_consumed_by(&method);
            used.is_passed_on |= SHARING_METHODS.contains(&method.as_str());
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
