//! What a pattern binds, and so what it needs of the value that it matches.

use syn::{Pat, PatIdent};

use super::Need;
use crate::tokens::is_capitalised;

pub(super) fn need(pattern: &Pat) -> Need {
    if binds_everything(pattern) {
        return Need::Value;
    }
    let mut need = Need::Place;
    for_each_variable(pattern, &mut |variable| {
        if variable.by_ref.is_none() {
            need = Need::Parts;
        }
    });
    need
}

/// Whether the pattern takes the whole value, as `name` and `Some(name)` do.
fn binds_everything(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(variable) => variable.by_ref.is_none() && !is_capitalised(&variable.ident),
        Pat::Guard(guarded) => binds_everything(&guarded.pat),
        Pat::Type(typed) => binds_everything(&typed.pat),
        Pat::TupleStruct(some) if some.path.is_ident("Some") => {
            some.elems.iter().all(binds_everything)
        }
        _ => false,
    }
}

pub(super) fn for_each_variable(pattern: &Pat, visit: &mut dyn FnMut(&PatIdent)) {
    let parts: Vec<&Pat> = match pattern {
        Pat::Ident(variable) => {
            // A capitalised name, such as `None`, is a variant or a constant.
            if !is_capitalised(&variable.ident) {
                visit(variable);
            }
            variable.subpat.iter().map(|(_, inner)| &**inner).collect()
        }
        Pat::Guard(guarded) => vec![&guarded.pat],
        Pat::Or(alternatives) => alternatives.cases.iter().collect(),
        Pat::Paren(paren) => vec![&paren.pat],
        Pat::Reference(reference) => vec![&reference.pat],
        Pat::Slice(slice) => slice.elems.iter().collect(),
        Pat::Struct(fields) => fields.fields.iter().map(|field| &*field.pat).collect(),
        Pat::Tuple(tuple) => tuple.elems.iter().collect(),
        Pat::TupleStruct(tuple) => tuple.elems.iter().collect(),
        Pat::Type(typed) => vec![&typed.pat],
        _ => return,
    };
    for part in parts {
        for_each_variable(part, visit);
    }
}
