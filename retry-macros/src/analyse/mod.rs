//! The second stage: the function's shape, its arguments, and how its code uses them. Every
//! refusal that parsing has not made is made here.

mod bindings;
mod call;
mod conditions;
mod error_type;
mod guards;
mod kind;
mod lending;
mod mentions;
mod prologue;
mod rebinding;
mod receiver;
mod refusals;
mod returns;
mod shape;
mod snippet;
mod streams;
mod types;
mod usage;
mod validate;
mod value;

pub use bindings::{Binding, Bindings};
pub use call::{Call, HookScope, Surroundings};
pub use error_type::{ErrorFamily, ErrorType};
pub use guards::Access;
pub use kind::Kind;
pub use lending::Lending;
pub use mentions::Change;
pub use prologue::{Capture, MutCapture, Prologue, ScopeFacts};
pub use rebinding::Rebinding;
pub use receiver::{SELF_ALIAS, alias_self};
pub use returns::Returns;
pub use shape::{Shape, inside_instrument};
pub use snippet::{Gives, Snippet};
pub use streams::{Evidence, StreamCheck, Subject};
pub use types::{bounds_of, is_named, is_primitive, type_arguments};
pub use usage::{FieldMove, MoveKind, Usage};
